//! The model checker, against a search of every state.

use std::collections::{BTreeMap, HashSet};

use rand::RngExt;
use rand::seq::IndexedRandom;
use relayc_runtime::logic::{Gate, Term, simulate};
use relayc_verify::safety::{
    Latch, Method, Safety, System, Ticking, Trace, check, check_by, check_guess, check_in_strides,
    prove_in_strides,
};
use relayc_verify::sat;

use crate::circuits::{Random, bus, compile, deadline, seeded};

const INPUTS: usize = 2;

/// The inputs are its first variables, and the latches its next.
fn random_system(random: &mut Random) -> (System, Term) {
    let (mut system, count) = (System::default(), random.random_range(1..10));
    let mut terms = Vec::from_iter((0..INPUTS + count).map(|_| sat::variable(&mut system.graph)));
    let any = |terms: &[Term], random: &mut Random| {
        terms.choose(random).unwrap().inverted_if(random.random())
    };
    for _ in 0..random.random_range(0..25) {
        let [a, b, c] = [(); 3].map(|()| any(&terms, random));
        terms.push(system.graph.add(
            *[Gate::And([a, b]), Gate::Xor([a, b]), Gate::Mux([a, b, c])].choose(random).unwrap(),
        ));
    }
    // Some latches count, which makes for long traces.
    let (mut carry, mut bad) = (any(&terms, random), Term::TRUE);
    let counting = random.random_range(0..6);
    for (bit, &now) in terms[INPUTS..][..count].iter().enumerate() {
        let next = if bit < counting { system.graph.xor(now, carry) } else { any(&terms, random) };
        let start = random.random_bool(0.9).then(|| random.random_bool(0.2));
        system.latches.push(Latch { now, next, start });
        carry = system.graph.and(carry, now);
        bad = system.graph.and(
            bad,
            if random.random_bool(0.7) {
                now.inverted_if(random.random_bool(0.2))
            } else {
                Term::TRUE
            },
        );
    }
    if random.random_bool(0.4) {
        system.constraint = system.graph.or(any(&terms, random), any(&terms, random));
    }
    let bad = system.graph.and(bad, if random.random() { any(&terms, random) } else { Term::TRUE });
    (system, bad)
}

/// How many steps the shortest trace has.
fn shortest(system: &System, bad: Term) -> Option<u64> {
    let latches = system.latches.iter().enumerate();
    let is_start =
        |state: &usize| latches.clone().all(|(bit, it)| it.start != Some(state >> bit & 1 == 0));
    let mut front = Vec::from_iter((0..1 << system.latches.len()).filter(is_start));
    let mut seen: HashSet<_> = front.iter().copied().collect();
    for steps in 1.. {
        let mut next = Vec::new();
        for all in front
            .iter()
            .flat_map(|state| (0..1 << INPUTS).map(move |inputs| state << INPUTS | inputs))
        {
            let values =
                simulate(system.graph.gates(), |name| all >> (name.term().index() - 1) & 1 == 1);
            if system.constraint.among(&values) {
                if bad.among(&values) {
                    return Some(steps);
                }
                let state = latches
                    .clone()
                    .map(|(bit, it)| usize::from(it.next.among(&values)) << bit)
                    .sum();
                next.extend(seen.insert(state).then_some(state));
            }
        }
        if next.is_empty() {
            break;
        }
        front = next;
    }
    None
}

#[test]
fn verdicts_and_lengths_are_those_of_exhaustive_search() {
    use Method::*;
    let teams: [&[Method]; 6] =
        [&Method::ALL, &[Ic3], &[Explicit], &[Ic3, Facts], &[Ic3, Induction], &[Bounded]];
    let (mut lengths, mut finds) = (Vec::new(), BTreeMap::<_, u32>::new());
    for (seed, mut random) in seeded(1000).enumerate() {
        let (system, bad) = random_system(&mut random);
        let length = shortest(&system, bad);
        // Bounded search alone would never end where nothing is bad.
        for team in teams.into_iter().filter(|&it| it != [Bounded] || length.is_some()) {
            let credit = |method| *finds.entry((method, length.is_some())).or_default() += 1;
            let found = match check_by(team, &system, bad, deadline(), credit) {
                Safety::Proved => None,
                Safety::Reached { trace, is_shortest: true } => Some(trace.steps()),
                other => panic!("seed {seed}, {team:?}: {other:?}"),
            };
            assert_eq!(found, length, "seed {seed}, {team:?}");
        }
        lengths.push(length);
    }
    assert!(lengths.iter().filter(|it| it.is_none()).count() > 150);
    assert!(lengths.iter().filter(|&&it| it > Some(12)).count() > 15);
    let proofs = [Induction, Ic3, Explicit, Facts].map(|it| (it, false));
    for kind in proofs.into_iter().chain([Bounded, Ic3, Explicit, Facts].map(|it| (it, true))) {
        assert!(finds.get(&kind) > Some(&10), "{kind:?} among {finds:?}");
    }
}

/// A ring of `length` latches, of which the first starts on. It turns in the steps in which an
/// input is on.
fn ring(system: &mut System, length: usize) -> Vec<Term> {
    let turns = sat::variable(&mut system.graph);
    let places = Vec::from_iter((0..length).map(|_| sat::variable(&mut system.graph)));
    for (place, &now) in places.iter().enumerate() {
        let next = system.graph.mux(turns, places[(place + length - 1) % length], now);
        system.latches.push(Latch { now, next, start: Some(place == 0) });
    }
    places
}

#[test]
fn states_of_several_words_and_many_inputs_are_visited() {
    let mut system = System::default();
    let places = ring(&mut system, 150);
    let inputs = [(); 8].map(|()| sat::variable(&mut system.graph));
    let all = inputs.iter().fold(Term::TRUE, |all, &it| system.graph.and(all, it));
    let last = system.graph.and(all, places[149]);
    let two = system.graph.and(last, places[70]);
    let visit = |bad| check_by(&[Method::Explicit], &system, bad, deadline(), |_| {});
    assert!(
        matches!(visit(last), Safety::Reached { trace, is_shortest: true } if trace.steps() == 150)
    );
    assert_eq!(visit(two), Safety::Proved);
}

#[test]
fn a_circuit_starts_at_its_presets_and_keeps_time_with_its_clocks() {
    let netlist = compile(
        "chip Main(in a, out y, out never) {
            clock c(low: 5, high: 1);
            relay k, slow(operate: 7);
            preset k = 1;
            k = k; slow = a; y = slow & c; never = !k;
        }",
    );
    let ([y, never], mut system) =
        (["y", "never"].map(|it| bus(&netlist, it)[0]), System::default());
    let ticking = Ticking::new(&mut system, &netlist, &[y, never]).unwrap();
    assert_eq!(check(&system, ticking.powered(never), deadline()), Safety::Proved);
    let Safety::Reached { trace, .. } = check(&system, ticking.powered(y), deadline()) else {
        panic!()
    };
    let mut engine = relayc_runtime::EngineKind::Reference.start(netlist.circuit(), &[]);
    ticking.stimulus(&trace).replay(&netlist, engine.as_mut(), |_| {});
    assert_eq!((engine.ticks(), engine.powered(y)), (13, true));
}

#[test]
fn strides_of_any_period_agree_with_a_search_of_every_state() {
    for mut random in seeded(300) {
        let (system, bad) = random_system(&mut random);
        let steps = match check_in_strides(&system, bad, [random.random_range(1..5), 2], deadline())
        {
            Safety::Proved => None,
            Safety::Reached { trace, is_shortest: true } => Some(trace.steps()),
            other => panic!("{other:?}"),
        };
        assert_eq!(steps, shortest(&system, bad));
    }
}

#[test]
fn strides_prove_just_what_is_never_reached() {
    for mut random in seeded(300) {
        let (system, bad) = random_system(&mut random);
        let stride = [random.random_range(1..5), 2];
        match prove_in_strides(&system, bad, stride, (u64::MAX, deadline())) {
            Ok(()) => assert_eq!(shortest(&system, bad), None),
            Err(good) => assert!(Some(good) < shortest(&system, bad)),
        }
    }
}

#[test]
fn a_guess_that_gets_there_gives_way_to_the_shortest_trace() {
    let mut hits = 0;
    for mut random in seeded(300) {
        let (system, bad) = random_system(&mut random);
        let guess = Trace(vec![Default::default(); 20]);
        match check_guess(&system, bad, guess, deadline()) {
            Some(Safety::Reached { trace, is_shortest: true }) => {
                hits += 1;
                assert_eq!(Some(trace.steps()), shortest(&system, bad));
            }
            other => assert_eq!(other, None),
        }
    }
    assert!(hits > 10, "{hits}");
}
