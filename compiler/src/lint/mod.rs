//! Errors and warnings that only a whole circuit shows.

pub(crate) mod bypassed;
mod followers;
pub(crate) mod ground;
mod power_on;
pub(crate) mod presets;
mod reach;
pub(crate) mod unpowered;
