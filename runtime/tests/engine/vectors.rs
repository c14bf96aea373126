//! Test vectors side by side, against the reference engine with one after another.

use std::sync::Arc;

use itertools::Itertools;
use rand::RngExt;
use relayc_runtime::lasting::Pace;
use relayc_runtime::vectors::{Parallel, Vectors};
use relayc_runtime::{Circuit, EngineKind, ones};

use crate::cases;
use crate::circuits::{Maker, all_segments};

/// Few random circuits settle, so here each signal reads only earlier ones, and perhaps itself.
fn layers(maker: &mut Maker, count: usize) {
    let mut earlier = maker.signals(3);
    for _ in 0..count {
        let [a, b, c] = [(); 3].map(|()| earlier[maker.random.random_range(0..earlier.len())]);
        let (output, table) = (maker.signals(1)[0], maker.random.random());
        match maker.random.random_range(0..4) {
            0 => maker.latch((a, table & 1 == 1), (b, table & 2 == 2), output),
            _ => maker.function(&[a, b, c], table, output),
        }
        earlier.push(output);
    }
}

#[test]
fn lanes_give_what_vectors_in_turn_do() {
    let (mut solved, mut refused) = (0, 0);
    for (seed, mut random) in cases(300) {
        let mut maker = Maker::new(&mut random);
        let count = maker.random.random_range(1..if seed % 8 == 0 { 150 } else { 20 });
        layers(&mut maker, count);
        match seed % 6 {
            0 => maker.two_rails(3, 4),
            1 => maker.mechanisms(1, 4),
            2 => maker.mesh(5, 1.0),
            3 => {
                let [a, b, buzzer] = [maker.any_signal(), maker.any_signal(), maker.signals(1)[0]];
                maker.series(&[(a, true), (b, false), (buzzer, false)], buzzer);
            }
            _ => {}
        }
        let circuit = Arc::new(Circuit { clocks: Vec::new(), ..(*maker.finish()).clone() });
        let is_state = |it| {
            circuit.mechanism_of(it).is_some()
                || circuit.rails.as_ref().is_some_and(|rails| rails.alarms().contains(&it))
        };
        let outputs = all_segments(&circuit);
        let inputs = outputs
            .iter()
            .copied()
            .filter(|&it| !is_state(it) && (it.0 < 6 || random.random_bool(0.15)));
        let (inputs, count) =
            (inputs.collect_vec(), random.random_range(2..if seed % 5 == 0 { 1_200 } else { 90 }));
        let mut word = |vector| if vector == 0 { 0 } else { random.random::<u64>() };
        let masks = inputs.chunks(64).map(|it| u64::MAX >> (64 - it.len()));
        let levels = masks.map(|mask| (0..count).map(|it| word(it) & mask).collect()).collect();
        let wanted =
            (0..count).map(|it| word(it) & !(u64::MAX << outputs.len().div_ceil(64))).collect_vec();
        let (waits, period) = (vec![Vectors::SETTLE; count], random.random_range(1..4));
        let vectors = Vectors {
            inputs: &inputs,
            outputs: &outputs,
            levels: &levels,
            waits: &waits,
            wanted: &wanted,
            limit: 60,
            period,
        };

        let [mut plain, mut fast] =
            [EngineKind::Reference, EngineKind::Fast].map(|it| it.start(&circuit, &inputs));
        let [mut expected, mut found] =
            [&mut plain, &mut fast].map(|it| vectors.start(it.as_mut()));
        let pace = &mut Pace::default();
        let played =
            (1..count).try_for_each(|it| vectors.play(it, plain.as_mut(), &mut expected, pace));
        let first = random.random_range(1..count.min(4));
        if (1..first).any(|it| vectors.play(it, fast.as_mut(), &mut found, pace).is_err()) {
            continue;
        }
        let solution = Parallel::new(&circuit, &inputs, &outputs)
            .ok()
            .and_then(|mut it| it.solve(&vectors, first, fast.as_mut(), &mut found, &mut || true));
        let Some(solution) = solution else {
            refused += usize::from(played.is_err());
            continue;
        };
        solution.hand_to(fast.as_mut(), &vectors);
        assert_eq!((played, fast.ticks()), (Ok(()), plain.ticks()), "seed {seed}");
        for (vector, word) in (0..count).flat_map(|it| ones(wanted[it]).map(move |word| (it, word)))
        {
            assert_eq!(found[word][vector], expected[word][vector], "seed {seed}");
        }
        for _ in 0..2 {
            assert!(outputs.iter().all(|&it| fast.powered(it) == plain.powered(it)), "seed {seed}");
            [&mut plain, &mut fast].into_iter().for_each(|it| it.step());
        }
        solved += 1;
    }
    assert!(solved > 150 && refused > 10, "{solved} and {refused}");
}
