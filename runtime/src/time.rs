//! The clock by which the engine times its methods. WebAssembly has none, so there the page lends one.

cfg_select! {
    target_family = "wasm" => {
        pub use lent::Instant;
    }
    _ => {
        pub use std::time::Instant;
    }
}

#[cfg(target_family = "wasm")]
mod lent {
    use std::ops::Sub;
    use std::time::Duration;

    #[expect(unsafe_code, reason = "an import cannot be declared without it")]
    #[link(wasm_import_module = "relayc")]
    unsafe extern "C" {
        /// Since any fixed moment. It never goes back.
        safe fn milliseconds() -> f64;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Instant(Duration);

    impl Instant {
        pub fn now() -> Self {
            Self(Duration::from_secs_f64(milliseconds() / 1e3))
        }

        pub fn checked_add(&self, time: Duration) -> Option<Self> {
            self.0.checked_add(time).map(Self)
        }

        pub fn elapsed(&self) -> Duration {
            Self::now() - *self
        }
    }

    impl Sub for Instant {
        type Output = Duration;

        fn sub(self, earlier: Self) -> Duration {
            self.0.saturating_sub(earlier.0)
        }
    }
}
