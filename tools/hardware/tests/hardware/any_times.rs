//! The machine under every choice of times, against the stepper.

use rand::RngExt;
use relayc_hardware::jitter::{Jitter, Rig, STEPS, Stepping};
use relayc_hardware::machine::Machine;
use relayc_runtime::logic::{Gate, Term};
use relayc_runtime::{Engine, Segment};
use relayc_verify::safety::{System, Trace};

use crate::circuits::{Random, compile, seeded, tangle, try_compile, two_rails};
use crate::machines::random_machine;

/// Each variable is true so often.
fn random_trace(random: &mut Random, system: &System, steps: usize, share: f64) -> Trace {
    let gates = system.graph.gates().iter().enumerate();
    let variables = gates.filter(|it| matches!(it.1, Gate::Variable(_)));
    let variables = Vec::from_iter(variables.map(|it| Term::of_gate(it.0)));
    let mut step = || variables.iter().copied().filter(|_| random.random_bool(share)).collect();
    let mut trace = vec![step()];
    while trace.len() < steps {
        trace.extend(std::iter::repeat_n(step(), 1 + trace.len() * 7 % 40));
    }
    Trace(trace)
}

#[test]
fn the_model_is_the_stepper_in_every_wire_and_step() {
    let parts = "preset w[0] = 1; relay t(operate: 3, release: 2), m(set: w[1], reset: w[2]);
        preset m = 1; t -- w[3]; w[1] -[t]- w[0]; w[2] -[m]- power else w[3];
        Outside(p: w[0], q: w[3]);";
    let outside = r#"#[external("x")] chip Outside(inout p, inout q) {
        relay k, slow(operate: 2); k = p ^ k; slow = k; p -[slow]- q; }"#;
    let (mut quiet, mut times) = (0, std::collections::BTreeSet::new());
    for (case, mut random) in seeded(160).enumerate() {
        let source = match case % 8 {
            0 => random_machine(&mut random),
            1 | 2 => two_rails(&mut random),
            3 | 4 => tangle(&mut random, false)("preset w[1] = 1;"),
            _ => tangle(&mut random, true)(parts) + outside,
        };
        let netlist = try_compile(&source).unwrap_or_else(|| compile("chip Main(in a) {}"));
        let Ok(machine) = Machine::new(&netlist, &"2".parse().unwrap()) else { continue };
        let (rig, mut system) = (Rig::new(machine), System::default());
        let all = Vec::from_iter((0..netlist.circuit().segment_count).map(Segment));
        let spread = random.random_range(0..=Jitter::WIDEST_SPREAD);
        let model = Stepping::new(&mut system, (&netlist, &rig), spread, &all).unwrap();
        let trace = random_trace(&mut random, &system, 150, 0.6);
        let (jittered, stimulus) =
            (model.jittered(&system, &trace), model.stimulus(&system, &trace));
        for delays in jittered.delays.iter().map(|it| it.unwrap()) {
            assert!(delays.pull_in.min(delays.drop_out) >= STEPS - spread);
            times.insert((delays.pull_in, delays.drop_out));
        }
        let mut stepper = jittered.start();
        for (step, values) in system.run(&trace).enumerate() {
            assert_eq!(model.is_tick.among(&values), step % 8 == 0);
            netlist.inputs().iter().for_each(|&it| stepper.set(it, false));
            stimulus.0[step / 8].iter().for_each(|&it| stepper.set(netlist.segment(it), true));
            stepper.run_step();
            // A hazard ends a run, and leaves the other wires without meaning.
            let alarms = netlist.circuit().rails.as_ref().map(|it| it.alarms());
            let alarms = alarms.filter(|_| stepper.hazard().is_some());
            for &segment in alarms.as_ref().map_or(&all[..], |it| it) {
                let (ours, theirs) =
                    (model.powered[&segment].among(&values), stepper.is_powered(segment));
                assert_eq!(ours, theirs, "{segment:?} in step {step} of {source}");
            }
            if alarms.is_some() {
                break;
            }
            assert_eq!(model.is_quiet.among(&values), stepper.has_settled(), "{step} {source}");
            quiet += usize::from(stepper.has_settled());
        }
    }
    assert!(quiet > 1000);
    assert_eq!(times.len(), 36);
}
