//! The machine under every choice of times, against the stepper.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use relayc_compiler::{Compiler, MemoryFiles};
use relayc_hardware::jitter::{Delays, Jitter, Jittered, Prover, Rig, STEPS, Stepping};
use relayc_hardware::machine::Machine;
use relayc_runtime::logic::{Gate, Term};
use relayc_runtime::{Engine, Netlist, Segment};
use relayc_verify::prove::temporal::{Finding, Monitor};
use relayc_verify::safety::{System, Trace};

use crate::circuits::{Random, bus, compile, read, seeded, set, tangle, try_compile, two_rails};
use crate::machines::random_machine;

/// Each variable is true so often.
fn random_trace(random: &mut Random, system: &System, steps: usize, share: f64) -> Trace {
    let gates = system.graph.gates().iter().enumerate();
    let variables = gates.filter(|it| matches!(it.1, Gate::Variable(_)));
    let variables = Vec::from_iter(variables.map(|it| Term::of_gate(it.0)));
    let mut step = || variables.iter().copied().filter(|_| random.random_bool(share)).collect();
    let mut trace = vec![step()];
    while trace.len() < steps {
        trace
            .extend(std::iter::repeat_n(step(), 1 + trace.len() * 7 % 40 + trace.len() / 100 * 70));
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
            5 => tangle(&mut random, false)(&parts.replace("operate: 3", "operate: 18")) + outside,
            6 => tangle(&mut random, false)(&parts.replace("release: 2", "release: 18")) + outside,
            _ => tangle(&mut random, true)(parts) + outside,
        };
        let netlist = try_compile(&source).unwrap_or_else(|| compile("chip Main(in a) {}"));
        let Ok(machine) = Machine::new(&netlist, &"2".parse().unwrap()) else { continue };
        let (rig, mut system) = (Rig::new(machine), System::default());
        let all = Vec::from_iter((0..netlist.circuit().segment_count).map(Segment));
        let spread = random.random_range(0..=Jitter::WIDEST_SPREAD);
        let model = Stepping::new(&mut system, (&netlist, &rig), spread, &all).unwrap();
        let trace = random_trace(&mut random, &system, 400, 0.4);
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

/// The first tick on the way to which `y` is 3, under any times and inputs.
fn first_breach(netlist: &Netlist, rig: &Arc<Rig>, spread: u8) -> Option<usize> {
    let (a, y, times) = (bus(netlist, "a"), bus(netlist, "y"), STEPS - spread..=STEPS);
    let times = times.clone().cartesian_product(times);
    let times = times.map(|(pull_in, drop_out)| Some(Delays { pull_in, drop_out }));
    let choices = rig.moving_parts().map(|_| times.clone()).multi_cartesian_product();
    let search = |delays| {
        let mut front = vec![Jittered { rig: rig.clone(), delays }.start()];
        let mut seen = HashSet::new();
        for tick in 0.. {
            for (mut stepper, level) in
                std::mem::take(&mut front).into_iter().cartesian_product(0..2)
            {
                set(&mut stepper, &a, level);
                while stepper.steps() <= 8 * tick as u128 {
                    stepper.run_step();
                    if read(&mut stepper, &y) == 3 {
                        return Some(tick);
                    }
                }
                front.extend(seen.insert((stepper.coils(), level)).then_some(stepper));
            }
            front.first()?;
        }
        None
    };
    choices.filter_map(search).min()
}

#[test]
fn verdicts_are_those_of_a_search_of_all_times_and_inputs() {
    let (mut proved, mut races, mut others) = (0, 0, 0);
    for mut random in seeded(150) {
        let kinds = ["relay k;", "#[make_before_break] relay k;", "relay k(operate: 2);"];
        let kind = kinds.choose(&mut random).unwrap();
        let [p, q, r, s] =
            [(); 4].map(|()| ["a", "!a", "k", "!k", "j", "!j"].choose(&mut random).unwrap());
        let feed = ["k -- a;", "k -- a;", &format!("power -[{p}]- k;")]
            .choose(&mut random)
            .unwrap()
            .to_string();
        let second = ["j -- a;", &format!("power -[{q}]- j; power -[j]- -[{p}]- j;")]
            .choose(&mut random)
            .unwrap()
            .to_string();
        let source = format!(
            "chip Main(in a, out y[2]) {{ {kind} relay j; {feed} {second}
                power -[{r}]- y[0]; power -[{s}]- y[1]; spec always y != 3; }}"
        );
        let files = MemoryFiles::default().with("main.relay", source.as_str());
        let mut compiler = Compiler::new(&files);
        let netlist = compiler.compile(Path::new("main.relay"), None).ok().unwrap();
        let monitor = Monitor::of(&compiler, &netlist).unwrap();
        let rig = Rig::new(Machine::new(&netlist, &"4".parse().unwrap()).unwrap());
        let spread = match rig.moving_parts().count() {
            ..=2 => random.random_range(0..4),
            parts => u8::from(parts == 3),
        };
        let prover = Prover::new((&netlist, &rig), spread, &monitor).unwrap();
        let ours = match prover.decide(0, Duration::from_secs(600)) {
            (Finding::Never, None) => None,
            (Finding::Found(run), Some(witness)) => {
                let is_real = |it: Delays| it.pull_in.min(it.drop_out) >= STEPS - spread;
                assert!(witness.jittered.delays.iter().all(|it| it.is_some_and(is_real)));
                *if witness.is_no_race { &mut others } else { &mut races } += 1;
                Some(run.stimulus.0.len() - 1)
            }
            (other, _) => panic!("{other:?}"),
        };
        assert_eq!(ours, first_breach(&netlist, &rig, spread), "spread {spread}: {source}");
        proved += usize::from(ours.is_none());
    }
    assert!(proved >= 10 && races >= 3 && others >= 10, "{proved} {races} {others}");
}
