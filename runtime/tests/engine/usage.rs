//! What an engine tells of its methods.

use relayc_runtime::engine::MethodKind::{self, Flood, Leaps, Ticks, Windows};
use relayc_runtime::engine::StepperKind::{Events, Packed, Sweep};
use relayc_runtime::engine::{Unfit, Usage, start_in_turns};
use relayc_runtime::{Engine, EngineKind};

use crate::circuits::Maker;
use crate::{Random, cases};

fn random() -> Random {
    cases(1).next().unwrap().1
}

fn forced(kind: MethodKind, make: impl Fn(&mut Maker)) -> Box<dyn Engine> {
    let mut random = random();
    let mut maker = Maker::new(&mut random);
    make(&mut maker);
    start_in_turns(&maker.finish(), &[], &[(kind, u64::MAX)])
}

fn usage(engine: &dyn Engine, kind: MethodKind) -> Usage {
    engine.usage().into_iter().find(|it| it.0 == kind).unwrap().1
}

/// A flip-flop that toggles once in four ticks.
fn toggle(maker: &mut Maker) {
    let (clock, q) = (maker.wire(), maker.wire());
    maker.clock(clock, [(false, 2), (true, 2)]);
    maker.flip_flop(clock, (q, false), q);
}

/// A ring of relays that moves in every tick, beside a clock that gates nothing.
fn ring(maker: &mut Maker) {
    let (clock, stages) = (maker.wire(), maker.signals(500));
    maker.clock(clock, [(false, 1), (true, 1)]);
    maker.series(&[(stages[499], false)], stages[0]);
    stages.windows(2).for_each(|pair| maker.series(&[(pair[0], true)], pair[1]));
}

#[test]
fn a_method_that_cannot_be_built_says_why() {
    let refuses = |kind, why, make: fn(&mut Maker)| {
        let mut engine = forced(kind, make);
        engine.run(5);
        assert_eq!(usage(&*engine, kind), Usage { unfit: Some(why), ..Usage::default() });
        assert_eq!(usage(&*engine, Flood).ticks, 5);
    };
    for kind in [Ticks(Sweep), Ticks(Packed), Windows, Leaps(Events)] {
        refuses(kind, Unfit::Tangle, |maker| maker.mesh(80, 7.0));
    }
    refuses(Windows, Unfit::Feedback, ring);
    refuses(Leaps(Events), Unfit::NoGain, ring);
    refuses(Leaps(Events), Unfit::NoClock, |maker| maker.staircase(3));
}

#[test]
fn a_tick_counts_as_leapt_only_if_nothing_walks_it() {
    let mut engine = forced(Leaps(Events), toggle);
    engine.run(1_000);
    engine.coils();
    let unread = usage(&*engine, Leaps(Events));
    assert!(unread.ticks == 1_000 && (970..1_000).contains(&unread.leapt), "{unread:?}");
    for _ in 0..100 {
        engine.step();
        engine.coils();
    }
    assert_eq!(usage(&*engine, Leaps(Events)), Usage { ticks: 1_100, ..unread });
}

#[test]
fn a_jump_is_not_counted_and_a_copy_keeps_the_counts() {
    let mut engine = forced(Windows, toggle);
    for tick in [1_000, 5] {
        engine.run(10);
        engine.jump(tick);
    }
    engine.run(10);
    assert_eq!(usage(&*engine.fork(), Windows).ticks, 30);
}

#[test]
fn a_run_of_no_ticks_tries_nothing() {
    let circuit = Maker::new(&mut random()).finish();
    let fast = EngineKind::Fast.start(&circuit, &[]);
    assert_eq!(usage(&*fast, Leaps(Sweep)).unfit, Some(Unfit::ShortRun));
}
