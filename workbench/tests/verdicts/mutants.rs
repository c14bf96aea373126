//! Mutation testing: a level's tests must notice each switch and diode that breaks in its solution.

use std::collections::{HashMap, HashSet};
use std::iter::zip;
use std::sync::Arc;

use itertools::Itertools;
use relayc_compiler::Compiler;
use relayc_runtime::{Child, Circuit, EngineKind, Segment};
use relayc_workbench::levels::{Candidate, LEVELS, Level, Plan};

use crate::solutions::{chips, solution};

/// A mutant that passes, and has more states beside the solution than these, is not cleared.
const MOST_STATES: usize = 5_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Damage {
    StuckOpen,
    StuckClosed,
    OtherKind,
    DiodeMissing,
}

/// With the number of the switch or the diode.
type Mutation = (Damage, usize);

/// Those inside chips too.
fn mutations(circuit: &Circuit) -> impl Iterator<Item = Mutation> {
    let kinds = [Damage::StuckOpen, Damage::StuckClosed, Damage::OtherKind];
    let diodes = (0..circuit.diodes.len()).map(|at| (Damage::DiodeMissing, at));
    kinds.into_iter().cartesian_product(0..circuit.contacts.len()).chain(diodes)
}

fn mutant(whole: &Candidate, (damage, at): Mutation) -> Candidate {
    let mut circuit = Circuit::clone(&whole.circuit);
    match damage {
        Damage::DiodeMissing => _ = circuit.diodes.remove(at),
        Damage::OtherKind => circuit.contacts[at].normally_closed ^= true,
        Damage::StuckOpen | Damage::StuckClosed => {
            circuit.contacts[at].coil = Segment::POWER;
            circuit.contacts[at].normally_closed = damage == Damage::StuckOpen;
        }
    }
    Candidate { circuit: Arc::new(circuit), ..whole.clone() }
}

/// What left a chip equivalent in its own level does so wherever the chip is used.
fn inherited(level: &Level, harmless: &HashMap<&str, HashSet<Mutation>>) -> HashSet<Mutation> {
    let chips = chips();
    let drawing =
        Compiler::new(&chips).drawing("try.board".as_ref(), solution(level).into()).unwrap();
    // In the flat circuit, a chip's own parts come before those of its children.
    let (mut contacts, mut diodes) = (drawing.chip.contacts.len(), drawing.chip.diodes.len());
    let mut within = HashSet::new();
    for Child { chip, .. } in &drawing.chip.children {
        within.extend(harmless[chip.name.as_str()].iter().map(|&(damage, at)| {
            (damage, at + if damage == Damage::DiodeMissing { diodes } else { contacts })
        }));
        contacts += chip.size.contacts as usize;
        diodes += chip.size.diodes as usize;
    }
    within
}

/// Whether no way of working the inputs tells the two apart, by a search of all the states in which
/// they come to rest. One input changes at a time, to any value that the level ever gives it.
fn are_equivalent(plan: &Plan, pair: [&Candidate; 2]) -> bool {
    let values = |input| plan.cases().map(move |case| (input, case.inputs[input])).unique();
    let moves = (0..plan.inputs.len()).flat_map(values).collect_vec();
    let mut next = vec![(vec![0; plan.inputs.len()], pair.map(Candidate::power_on))];
    let mut seen = HashSet::new();
    while let Some((inputs, mut engines)) = next.pop() {
        let answers = zip(pair, &mut engines).map(|(it, engine)| it.answer(engine, &inputs).ok());
        if !answers.collect_vec().iter().all_equal() || seen.len() > MOST_STATES {
            return false;
        }
        if seen.insert((inputs.clone(), engines.each_mut().map(|it| it.coils()))) {
            next.extend(moves.iter().map(|&(input, value)| {
                let mut inputs = inputs.clone();
                inputs[input] = value;
                (inputs, engines.each_ref().map(|it| it.fork()))
            }));
        }
    }
    true
}

#[test]
fn a_broken_solution_passes_only_if_it_is_equivalent() {
    let (chips, mut harmless, mut caught) = (chips(), HashMap::new(), 0);
    for level in LEVELS.iter() {
        let (whole, _) = level.candidate(&chips, "try.board".as_ref(), solution(level)).unwrap();
        let (plan, whole) = (level.plan(), Candidate { engine: EngineKind::Reference, ..whole });
        assert!(whole.examine(plan).flaw.is_none());
        let mut equivalent = inherited(level, &harmless);
        for mutation in
            mutations(&whole.circuit).filter(|it| !equivalent.contains(it)).collect_vec()
        {
            let mutant = mutant(&whole, mutation);
            if mutant.examine(plan).flaw.is_some() {
                caught += 1;
                continue;
            }
            let is_harmless = !plan.is_pattern && are_equivalent(plan, [&whole, &mutant]);
            assert!(is_harmless, "the tests of level {} miss {mutation:?}", level.number);
            equivalent.insert(mutation);
        }
        harmless.insert(level.chip(), equivalent);
    }
    let equivalent: usize = harmless.values().map(HashSet::len).sum();
    println!("{caught} mutants were caught, and {equivalent} are equivalent");
    assert!(caught > 4_000 && equivalent > 0);
}
