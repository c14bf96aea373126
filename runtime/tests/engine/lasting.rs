//! Settling, repeating and going back in time, against a plain record of every state.

use std::collections::HashMap;
use std::sync::Arc;

use rand::RngExt;
use relayc_runtime::engine::{MethodKind, start_in_turns};
use relayc_runtime::history::{Change, History};
use relayc_runtime::lasting::{self, Pace, Search, Stopped, Wait};
use relayc_runtime::{Circuit, Engine, EngineKind, Levels, Segment};

use crate::circuits::{Maker, all_segments, any_segment};
use crate::{Random, cases};

const ENGINES: [EngineKind; 2] = [EngineKind::Fast, EngineKind::Reference];

#[test]
fn the_first_repeat_and_its_period_are_exact() {
    for (seed, mut random) in cases(300) {
        let circuit = mesh(&mut random);
        let wires = [(); 2].map(|()| any_segment(&circuit, &mut random));
        let (mut plain, mut seen) = (EngineKind::Reference.start(&circuit, &[]), HashMap::new());
        let mut levels = Vec::new();
        let period = loop {
            let phase = plain.ticks() % lasting::clock_period(&circuit);
            if let Some(before) = seen.insert((plain.coils(), phase), plain.ticks()) {
                break (plain.ticks() - before) as usize;
            }
            plain.step();
            levels.push(wires.map(|wire| plain.powered(wire)));
        };
        let cycle = &levels[levels.len() - period..];
        let is_period =
            |&shift: &usize| (0..period).all(|t| cycle[t] == cycle[(t + shift) % period]);
        let wires_period = (1..=period).find(is_period).unwrap();
        for kind in ENGINES {
            let (mut engine, pace) = (kind.start(&circuit, &[]), &mut Pace::default());
            let found = lasting::run_until_repeat(&mut engine, &circuit, 1 << 20, pace);
            assert_eq!((found, engine.ticks()), (Ok(period as u64), plain.ticks()), "seed {seed}");
            let found = lasting::period_of(&wires, engine.as_ref(), period as u64, pace);
            assert_eq!(found, Ok(wires_period as u64), "seed {seed}");
        }
    }
}

#[test]
fn a_long_odd_period_is_found_soon_and_a_limit_leaves_it_undecided() {
    let (_, mut random) = cases(1).next().unwrap();
    // A shift register with feedback, which passes through 2^15 - 1 states.
    let mut maker = Maker::new(&mut random);
    let bits: Vec<_> = (0..15).map(|_| maker.wire()).collect();
    bits.windows(2).for_each(|pair| maker.contact(Segment::POWER, pair[1], pair[0], false));
    for closed in [false, true] {
        let between = maker.wire();
        maker.contact(Segment::POWER, between, bits[13], closed);
        maker.contact(between, bits[0], bits[14], closed);
    }
    let circuit = maker.finish();
    let run = |limit, pace: &mut Pace| {
        let mut engine = EngineKind::Fast.start(&circuit, &[]);
        (lasting::run_until_repeat(&mut engine, &circuit, limit, pace), engine.ticks())
    };
    assert_eq!(run(100_000, &mut Pace::default()), (Ok(32_767), 32_767));
    assert_eq!(run(30_000, &mut Pace::default()), (Err(Stopped::Undecided), 30_000));
    assert_eq!(run(100_000, &mut Pace::new(|_| false)).0, Err(Stopped::Interrupted));

    let (mut engine, pace) = (EngineKind::Fast.start(&circuit, &[]), &mut Pace::default());
    let search = Some(Search::on_the_side(&circuit, 0));
    let wait = lasting::run_until(engine.as_mut(), search, 10_000_000, pace, |_| Ok(false));
    assert_eq!(wait, Ok::<_, Stopped>(Wait::Repeats(32_767)));
}

#[test]
fn a_long_delay_line_settles() {
    let (_, mut random) = cases(1).next().unwrap();
    let mut maker = Maker::new(&mut random);
    (0..3_000).fold(Segment::POWER, |before, _| {
        let next = maker.wire();
        maker.contact(Segment::POWER, next, before, false);
        next
    });
    let circuit = maker.finish();
    let (mut engine, limit) =
        (EngineKind::Fast.start(&circuit, &[]), lasting::wait_limit(&circuit));
    assert_eq!(
        lasting::run_until_repeat(&mut engine, &circuit, limit, &mut Pace::default()),
        Ok(1)
    );
    assert_eq!(engine.ticks(), 3_000);
}

#[test]
fn history_goes_back_to_every_tick() {
    for (seed, mut random) in cases(42) {
        let mut maker = Maker::new(&mut random);
        maker.machine(5, 12);
        let circuit = maker.finish();
        let turns = [(MethodKind::ALL[seed as usize % MethodKind::ALL.len()], u64::MAX)];
        let mut engine = start_in_turns(&circuit, &[], &turns);
        let (mut history, mut past) = (History::new(&circuit, engine.as_mut()), Vec::new());
        let (input, segments) = (any_segment(&circuit, &mut random), all_segments(&circuit));
        let look = |engine: &mut dyn Engine, history: &History| {
            (history.is_set(input), Vec::from_iter(segments.iter().map(|&it| engine.powered(it))))
        };
        for _ in 0..1_000 {
            match random.random_range(0..200) {
                0..2 => {
                    history.change(engine.as_mut(), Change::Set(Levels::of(input, random.random())))
                }
                2..30 => history.snapshot(engine.as_mut()),
                _ => {}
            }
            engine.step();
            past.push(look(engine.as_mut(), &history));
        }
        for (tick, expected) in past.iter().enumerate().rev().step_by(37) {
            history.rewind(&mut engine, tick as u64 + 1);
            assert_eq!(look(engine.as_mut(), &history), *expected, "seed {seed}, tick {tick}");
        }
    }
}

#[test]
fn history_forgets_the_oldest_changes_and_goes_back_to_the_rest() {
    let (_, mut random) = cases(1).next().unwrap();
    let circuit = mesh(&mut random);
    let mut engine = EngineKind::Reference.start(&circuit, &[]);
    let (mut history, mut past) = (History::new(&circuit, engine.as_mut()), Vec::new());
    let segments = all_segments(&circuit);
    for _ in 0..2_200 {
        for _ in 0..999 {
            let sources = Levels::of(any_segment(&circuit, &mut random), random.random());
            history.change(engine.as_mut(), Change::Set(sources));
        }
        engine.step();
        past.push(engine.word(&segments));
    }
    assert!((2..1_200).contains(&history.earliest()), "{}", history.earliest());
    for ticks in (history.earliest()..2_200).rev().step_by(400) {
        history.rewind(&mut engine, ticks);
        assert_eq!(engine.word(&segments), past[ticks as usize - 1]);
    }
}

fn mesh(random: &mut Random) -> Arc<Circuit> {
    let segments = random.random_range(2..30);
    let mut maker = Maker::new(random);
    maker.mesh(segments, 1.5);
    maker.finish()
}
