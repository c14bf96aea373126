//! The fast engine, each of its methods and every hand-over between them, against the reference.
//!
//! A method that cannot be built floods, and the flood is the reference. So each test also names
//! the methods that must really have run its circuits.

use std::sync::Arc;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use relayc_runtime::engine::MethodKind::{Domains, Leaps, Ticks, Traces};
use relayc_runtime::engine::StepperKind::{Events, Packed, Sweep, Window};
use relayc_runtime::engine::{MethodKind, Stop, start_in_turns};
use relayc_runtime::{Circuit, Engine, EngineKind, Levels, Segment};

use crate::circuits::{Maker, all_segments, any_segment};
use crate::coverage::Coverage;
use crate::memories::Style;
use crate::{Random, cases};

fn for_one_clock() -> Vec<MethodKind> {
    MethodKind::ALL.into_iter().skip(1).filter(|&kind| kind != Domains).collect()
}

#[test]
fn small_meshes() {
    let coverage = check(600, |maker| {
        let size = (maker.random.random_range(1..25), maker.random.random_range(0.5..4.0));
        maker.mesh(size.0, size.1);
    });
    coverage.ran(&for_one_clock());
    coverage.took_turns(&for_one_clock());
}

#[test]
fn meshes_too_dense_for_formulas() {
    let coverage = check(30, |maker| {
        for _ in 0..2 {
            let parts_each = maker.random.random_range(3.0..7.0);
            maker.mesh(80, parts_each);
        }
        maker.machine(4, 10);
    });
    coverage.ran(&[Ticks(Events)]);
}

#[test]
fn clocked_machines() {
    let coverage = check(80, |maker| {
        let size = (maker.random.random_range(3..20), maker.random.random_range(0..40));
        maker.machine(size.0, size.1);
    });
    coverage.ran(&for_one_clock());
}

#[test]
fn datapaths() {
    let coverage = check(45, |maker| {
        let size = (maker.random.random_range(5..13), maker.random.random_range(1..5));
        maker.datapath(size.0, size.1);
    });
    coverage.ran(&for_one_clock());
}

#[test]
fn machines_with_a_sequencer_and_a_bus() {
    let coverage = check(100, |maker| {
        let size = (maker.random.random_range(2..6), maker.random.random_range(2..5));
        maker.computer(size.0, size.1);
    });
    coverage.ran(&[Ticks(Events), Traces]);
}

/// Long enough for the trees to become machine code, and to grow after that.
#[test]
fn traces_that_nothing_disturbs() {
    let coverage = undisturbed(24, &[Traces], |maker, seed| {
        maker.computer(3 + seed as usize % 3, 3);
        if seed % 2 == 1 {
            maker.timer(400);
        }
    });
    coverage.ran(&[Traces]);
}

/// The lines that select the words stay put for long, so traces take them for selectors.
#[test]
fn words_that_take_turns_on_a_bus() {
    let shape = |maker: &mut Maker| {
        let size = (maker.random.random_range(1..4), maker.random.random_range(4..7));
        maker.words_on_a_bus(size.0, size.1);
    };
    check_among(&[Traces], 30, shape).ran(&[Traces]);
    undisturbed(12, &[Traces], |maker, _| shape(maker)).ran(&[Traces]);
}

#[test]
fn counters() {
    let coverage = check(60, |maker| {
        let bits = maker.random.random_range(1..14);
        maker.ripple_counter(bits);
    });
    // Each change from outside spoils what a plan assumes of the high bits, so few ticks are leapt.
    coverage.ran(&[Ticks(Events), Ticks(Packed), Ticks(Sweep), MethodKind::Windows]);
}

/// These runs are long enough to be read at the very start and end of windows too.
#[test]
fn leaps_that_nothing_disturbs() {
    let kinds = [Events, Packed, Sweep, Window].map(Leaps);
    let coverage = undisturbed(24, &kinds, |maker, seed| match seed % 5 {
        0 => maker.datapath(6, 3),
        1 | 2 => maker.machine(12, 30),
        3 => {
            let (clock, stages) = (maker.any_clock(5), maker.signals(40));
            for (&from, &to) in stages.iter().circular_tuple_windows() {
                maker.flip_flop(clock, (from, to != stages[0]), to);
            }
        }
        _ => maker.ripple_counter(5),
    });
    coverage.ran(&kinds);
}

#[test]
fn automata() {
    let coverage = check(24, |maker| {
        let size = [(); 2].map(|()| maker.random.random_range(2..14));
        maker.automaton(size[0], size[1]);
    });
    coverage.ran(&[Events, Packed, Sweep].map(Ticks));
    coverage.ran(&[Events, Packed, Sweep].map(Leaps));
}

#[test]
fn memories() {
    let coverage = check(80, |maker| {
        for _ in 0..*[1, 1, 2].choose(maker.random).unwrap() {
            let size = (maker.random.random_range(4..8), maker.random.random_range(1..4));
            maker.memory(size.0, size.1);
        }
    });
    coverage.ran(&[Ticks(Events), Ticks(Sweep), Leaps(Events), Leaps(Sweep)]);
    coverage.inferred_memories(&[Leaps(Events), Leaps(Sweep)]);
}

fn memories_in(style: Style) {
    let leaps = [Leaps(Events), Leaps(Sweep)];
    let coverage = check_among(&leaps, 32, |maker| {
        let size = (maker.random.random_range(6..8), maker.random.random_range(1..3));
        maker.memory_in(style, size.0, size.1);
    });
    coverage.inferred_memories(&leaps);
}

#[test]
fn memories_in_rows_and_columns() {
    memories_in(Style::Grid);
}

#[test]
fn memories_of_registers() {
    memories_in(Style::Registers);
}

#[test]
fn memories_with_several_ports() {
    memories_in(Style::Ports);
}

#[test]
fn timed_and_latching_relays() {
    let coverage = check(150, |maker| {
        let size = (maker.random.random_range(1..6), *[2, 5, 40].choose(maker.random).unwrap());
        maker.ripple_counter(size.0);
        maker.mechanisms(size.0, size.1);
        maker.mesh(6, 1.5);
    });
    coverage.ran(&for_one_clock());
}

#[test]
fn ground_resistors_and_placed_coils() {
    let coverage = check(200, |maker| {
        let size = (maker.random.random_range(1..12), maker.random.random_range(2..24));
        if maker.random.random_bool(0.1) {
            maker.memory(5, 2);
        }
        maker.ripple_counter(2);
        maker.two_rails(size.0, size.1);
        maker.mechanisms(1, 3);
    });
    coverage.ran(&for_one_clock());
    check(6, |maker| maker.two_rails(60, 400)).ran(&[Ticks(Events)]);
}

#[test]
fn long_waits_are_skipped_exactly() {
    let mut skipped = 0;
    for (seed, mut random) in cases(200) {
        let mut maker = Maker::new(&mut random);
        if seed % 2 == 0 {
            maker.any_clock(900);
        }
        maker.mechanisms(3, 700);
        let circuit = maker.finish();
        let inputs = [(); 3].map(|()| any_segment(&circuit, &mut random));
        let mut engines =
            [EngineKind::Fast, EngineKind::Reference].map(|it| it.start(&circuit, &inputs));
        use_alike(&circuit, &inputs, &mut engines, &mut random, &format!("seed {seed}"));
        skipped += engines[0].ticks() - engines[0].usage().iter().map(|it| it.1.ticks).sum::<u64>();
        engines.rotate_left(seed as usize % 2);
        log_alike(&circuit, &inputs, &mut engines, &mut random, &format!("seed {seed}"));
    }
    assert!(skipped > 100_000, "{skipped}");
}

#[test]
fn counters_that_only_inputs_move() {
    let planned = [Leaps(Events), Leaps(Sweep)];
    let coverage = check_among(&planned, 120, |maker| {
        let mut stage = maker.signals(1)[0];
        for bit in maker.signals(4) {
            maker.flip_flop(stage, (bit, false), bit);
            stage = bit;
        }
        maker.machine(3, 6);
    });
    coverage.ran(&planned);
}

#[test]
fn slow_clocks_are_inputs() {
    let planned = [Leaps(Events), Leaps(Sweep), Traces];
    let coverage = check_among(&planned, 100, |maker| {
        maker.machine(3, 6);
        for output in [maker.signals(1)[0], maker.any_signal()] {
            let runs =
                [false, true, false].map(|high| (high, maker.random.random_range(700..1_500)));
            maker.clock(output, runs);
        }
        let [step, q] = [maker.any_signal(), maker.signals(1)[0]];
        maker.flip_flop(step, (q, false), q);
    });
    coverage.ran(&planned);
}

#[test]
fn several_clocks() {
    let coverage = check_among(&[Domains; 4], 150, |maker| {
        let count = maker.random.random_range(2..5);
        maker.domains(count);
        if maker.random.random_bool(0.2) {
            maker.mesh(6, 1.5);
        }
    });
    coverage.ran(&[Domains]);
    coverage.took_turns(&[Domains]);
}

#[test]
fn domains_with_memories() {
    let coverage = undisturbed(16, &[Domains], |maker, seed| {
        let (clock, [taken, seen]) = (maker.wire(), [(); 2].map(|()| maker.signals(1)[0]));
        maker.memory_in([Style::Grid, Style::Registers, Style::Ports][seed as usize % 3], 6, 2);
        maker.clock(clock, [(false, 40), (true, 21)]);
        let data = maker.any_signal();
        maker.flip_flop(clock, (data, true), taken);
        maker.flip_flop(clock, (taken, false), seen);
    });
    coverage.inferred_memories(&[Domains]);
}

/// These runs are long enough for the logs to be cut down.
#[test]
fn domains_that_nothing_disturbs() {
    undisturbed(24, &[Domains], |maker, seed| maker.domains(2 + seed as usize % 3)).ran(&[Domains]);
}

#[test]
fn all_shapes_in_one_circuit() {
    let coverage = check(10, |maker| {
        maker.ripple_counter(4);
        maker.automaton(9, 8);
        maker.mesh(10, 2.0);
        maker.memory(4, 3);
        maker.staircase(150);
        maker.machine(6, 20);
    });
    coverage.ran(&[Ticks(Events), Ticks(Sweep)]);
}

#[test]
fn a_settled_circuit_runs_for_ever_at_once() {
    for (_, mut random) in cases(1) {
        let mut maker = Maker::new(&mut random);
        let [slow, follower] = [maker.wire(), maker.wire()];
        maker.clock(slow, [(false, 1 << 60), (true, 1 << 60)]);
        maker.series(&[(slow, true)], follower);
        let mut engine = EngineKind::Fast.start(&maker.finish(), &[]);
        engine.watch(&[follower]);
        assert!(engine.run_until_change(u64::MAX));
        assert_eq!(engine.ticks(), (1 << 60) + 2);
    }
}

#[test]
fn windows_shrink_and_grow_with_the_calm() {
    let mut coverage = Coverage::default();
    for (seed, mut random) in cases(6) {
        let mut maker = Maker::new(&mut random);
        maker.ripple_counter(4);
        maker.datapath(4, 2);
        let circuit = maker.finish();
        let inputs = [(); 3].map(|()| any_segment(&circuit, &mut random));
        let mut engines = [MethodKind::Windows, MethodKind::Flood]
            .map(|kind| start_in_turns(&circuit, &inputs, &[(kind, u64::MAX)]));
        for round in 0..60 {
            let ticks = random.random_range(1..if round % 6 == 0 { 600 } else { 64 });
            let (input, on) = (*inputs.choose(&mut random).unwrap(), random.random());
            let [windows, flood] = engines.each_mut().map(|engine| {
                engine.set(input, on);
                engine.run(ticks);
                engine.coils()
            });
            assert_eq!(windows, flood, "seed {seed}, round {round}");
        }
        coverage.add(&[(MethodKind::Windows, u64::MAX)], engines[0].as_ref());
    }
    coverage.ran(&[MethodKind::Windows]);
}

/// Long runs on one of `kinds` each, which are read now and then. Half of them watch two coils.
pub fn undisturbed(count: u64, kinds: &[MethodKind], make: impl Fn(&mut Maker, u64)) -> Coverage {
    let mut coverage = Coverage::default();
    for (seed, mut random) in cases(count) {
        let mut maker = Maker::new(&mut random);
        make(&mut maker, seed);
        let (circuit, turns) = (maker.finish(), [(kinds[seed as usize % kinds.len()], u64::MAX)]);
        let count = if random.random() { 2 } else { 0 };
        let watched = circuit.coils.sample(&mut random, count).copied().collect_vec();
        let mut engines =
            [start_in_turns(&circuit, &[], &turns), EngineKind::Reference.start(&circuit, &[])];
        engines.iter_mut().for_each(|engine| engine.watch(&watched));
        for _ in 0..300 {
            let (ticks, reads_all) = (random.random_range(1..300), random.random_bool(0.5));
            let stop = *[Stop::Never, Stop::AtChange].choose(&mut random).unwrap();
            let [fast, reference] = engines.each_mut().map(|engine| {
                let stopped = engine.run_until(ticks, stop);
                let levels = watched.iter().map(|&segment| engine.powered(segment)).collect_vec();
                (stopped, engine.ticks(), levels, reads_all.then(|| engine.coils()))
            });
            assert_eq!(fast, reference, "seed {seed}");
        }
        coverage.add(&turns, engines[0].as_ref());
    }
    coverage
}

/// Each circuit runs on one method, on all in a random order, or on the engine's own choice.
fn check(count: u64, make: impl Fn(&mut Maker)) -> Coverage {
    check_among(&for_one_clock(), count, make)
}

/// Only the `compiled` methods get cases to themselves, and they get more turns.
pub fn check_among(compiled: &[MethodKind], count: u64, make: impl Fn(&mut Maker)) -> Coverage {
    let (mut coverage, all) = (Coverage::default(), [&MethodKind::ALL, compiled].concat());
    for (seed, mut random) in cases(count) {
        let mut maker = Maker::new(&mut random);
        make(&mut maker);
        let circuit = maker.finish();
        let inputs = [(); 3].map(|()| any_segment(&circuit, &mut random));
        let turns = match compiled.get(seed as usize % (compiled.len() + 2)) {
            Some(&kind) => vec![(kind, u64::MAX)],
            None if random.random_bool(0.3) => Vec::new(),
            None => (0..8)
                .map(|_| (*all.choose(&mut random).unwrap(), any_length(&mut random)))
                .collect(),
        };
        let fast = start_in_turns(&circuit, &inputs, &turns);
        // A run in turns goes on through hazards, as the reference must then.
        let reference = match circuit.rails {
            Some(_) => start_in_turns(&circuit, &inputs, &[(MethodKind::Flood, u64::MAX)]),
            None => EngineKind::Reference.start(&circuit, &inputs),
        };
        let context = format!("seed {seed}, {turns:?}");
        let mut engines = [fast, reference];
        use_alike(&circuit, &inputs, &mut engines, &mut random, &context);
        coverage.add(&turns, engines[0].as_ref());
        if random.random_bool(0.25) {
            log_alike(&circuit, &inputs, &mut engines, &mut random, &context);
        }
    }
    coverage
}

fn any_length(random: &mut Random) -> u64 {
    let most = *[2, 2, 10, 10, 100, 1200].choose(random).unwrap();
    random.random_range(0..most)
}

/// The first engine keeps a log, and the second is read in every tick.
fn log_alike(
    circuit: &Arc<Circuit>,
    inputs: &[Segment],
    [engine, plain]: &mut [Box<dyn Engine>; 2],
    random: &mut Random,
    context: &str,
) {
    let share = *[0.02, 1.0].choose(random).unwrap();
    let logged = all_segments(circuit).into_iter().filter(|_| random.random_bool(share));
    let logged = logged.collect_vec();
    let (mut levels, mut watched) = (vec![false; logged.len()], any_segment(circuit, random));
    engine.watch(&[watched]);
    engine.log(&logged);
    for step in 0..8 {
        let (ticks, on) = (any_length(random).min(100), random.random());
        let (anywhere, input) = (any_segment(circuit, random), *inputs.choose(random).unwrap());
        let action = random.random_range(0..8);
        for engine in [&mut *engine, &mut *plain] {
            match action {
                0 => engine.preset(anywhere, on),
                1 => engine.watch(&[anywhere]),
                _ => engine.set(input, on),
            }
        }
        watched = if action == 1 { anywhere } else { watched };
        let stop = *[Stop::Never, Stop::AtChange, Stop::WhenSettled].choose(random).unwrap();
        let stopped = engine.run_until(ticks, stop);
        let mut expected = Vec::new();
        while plain.ticks() < engine.ticks() {
            let (tick, before) = (plain.ticks(), plain.powered(watched));
            plain.step();
            if stop == Stop::AtChange && plain.powered(watched) != before {
                assert!(stopped && tick + 1 == engine.ticks(), "{context}, step {step}");
            }
            for (&segment, level) in logged.iter().zip(&mut levels) {
                let now = plain.powered(segment);
                expected.extend((std::mem::replace(level, now) != now).then_some((tick, segment)));
            }
        }
        let changes = engine.changes().take();
        let found = changes.moments().flat_map(|(tick, all)| all.iter().map(move |&it| (tick, it)));
        assert_eq!(found.sorted().collect_vec(), expected, "{context}, step {step}");
    }
}

/// Does the same random things to both engines.
fn use_alike(
    circuit: &Arc<Circuit>,
    inputs: &[Segment],
    engines: &mut [Box<dyn Engine>; 2],
    random: &mut Random,
    context: &str,
) {
    let probes = [(); 4].map(|()| any_segment(circuit, random));
    for step in 0..50 {
        let (ticks, on) = (any_length(random), random.random());
        let (anywhere, input) = (any_segment(circuit, random), *inputs.choose(random).unwrap());
        let coil = *circuit.coils.choose(random).unwrap_or(&anywhere);
        let watched = [coil, *probes.choose(random).unwrap()];
        let others = inputs.iter().filter_map(|&it| {
            let is_chosen = random.random_bool(0.7);
            is_chosen.then(|| Levels::of(it, random.random()))
        });
        let row = others.fold(Levels::of(input, on), |row, it| row.followed_by(it).unwrap_or(row));
        let (action, reads_all) = (random.random_range(0..40), random.random_bool(0.1));
        let mut read = if reads_all && step > 25 { all_segments(circuit) } else { probes.to_vec() };
        let (start, ticks) = match action {
            36.. => (engines[0].ticks(), engines[0].ticks_to_quick_reading()),
            _ => (engines[0].ticks(), ticks),
        };
        if action >= 36 {
            read = circuit.coils.sample(random, 8).copied().collect();
        }
        let [fast, reference] = engines.each_mut().map(|engine| {
            let mut stopped = false;
            match action {
                0 => engine.set(anywhere, on),
                1 => engine.preset(anywhere, on),
                2 => *engine = engine.fork(),
                3..6 => watched.iter().for_each(|&segment| engine.preset(segment, on)),
                6..9 => engine.watch(&watched[usize::from(on)..]),
                9..13 => engine.set(input, on),
                13..16 => engine.set_all(row),
                16..23 => stopped = engine.run_until_change(ticks),
                23..28 => stopped = engine.run_until_settled(ticks),
                _ => engine.run(ticks),
            }
            let words = read.chunks(64).map(|segments| engine.word(segments)).collect_vec();
            let powered = read.iter().filter(|&&segment| engine.powered(segment)).collect_vec();
            let earlier = (reads_all && engine.ticks() > start).then(|| engine.earlier_coils());
            (stopped, engine.ticks(), words, powered, engine.coils().ones().collect_vec(), earlier)
        });
        assert_eq!(fast, reference, "{context}, step {step}, action {action}");
    }
}
