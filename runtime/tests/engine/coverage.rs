//! Which methods really ran in the cases of a test. Turns are not timed, so this is the same in
//! every run.

use relayc_runtime::Engine;
use relayc_runtime::engine::{MethodKind, Usage};

#[derive(Default)]
pub struct Coverage {
    /// Of the cases that were forced on one method: its usage, and the ticks of the run.
    alone: Vec<(MethodKind, Usage, u64)>,
    /// Of the cases in which methods took turns.
    in_turns: Vec<(MethodKind, Usage)>,
}

impl Coverage {
    pub fn add(&mut self, turns: &[(MethodKind, u64)], engine: &dyn Engine) {
        let all = engine.usage();
        assert_eq!(all.iter().map(|(_, it)| it.ticks).sum::<u64>(), engine.ticks());
        for (kind, usage) in all {
            assert!(usage.inferred <= usage.leapt && usage.leapt <= usage.ticks, "{usage:?}");
            match turns {
                [(forced, _)] if *forced == kind => self.alone.push((kind, usage, engine.ticks())),
                [_, _, ..] => self.in_turns.push((kind, usage)),
                _ => {}
            }
        }
    }

    /// Each had half of the ticks that were forced on it. A leap has to wait for calm after each of
    /// the many changes from outside, so of it a twentieth is asked, but that really leapt.
    #[track_caller]
    pub fn ran(&self, kinds: &[MethodKind]) {
        for &kind in kinds {
            self.assert_share(kind, "ran", 0.5, |usage| usage.ticks);
            if leaps(kind) {
                self.assert_share(kind, "leapt", 0.05, |usage| usage.leapt);
            }
        }
    }

    #[track_caller]
    pub fn inferred_memories(&self, kinds: &[MethodKind]) {
        for &kind in kinds {
            self.assert_share(kind, "leapt with memories inferred", 0.2, |usage| usage.inferred);
        }
    }

    /// Each ran, or leapt, a thousand ticks between hand-overs.
    #[track_caller]
    pub fn took_turns(&self, kinds: &[MethodKind]) {
        for &kind in kinds {
            let usages = self.in_turns.iter().filter(|it| it.0 == kind).map(|it| it.1);
            let ticks: u64 = usages.map(|it| if leaps(kind) { it.leapt } else { it.ticks }).sum();
            assert!(ticks >= 1_000, "{kind:?} had {ticks} ticks in its turns");
        }
    }

    #[track_caller]
    fn assert_share(&self, kind: MethodKind, did: &str, least: f64, count: fn(&Usage) -> u64) {
        let cases = || self.alone.iter().filter(|it| it.0 == kind);
        let (ticks, of) = cases().fold((0, 0), |sum, it| (sum.0 + count(&it.1), sum.1 + it.2));
        let unfit = cases().find_map(|it| it.1.unfit);
        assert!(
            ticks as f64 > least * of as f64,
            "{kind:?} {did} {ticks} of {of} ticks: {unfit:?}"
        );
    }
}

fn leaps(kind: MethodKind) -> bool {
    matches!(kind, MethodKind::Leaps(_) | MethodKind::Traces | MethodKind::Domains)
}
