//! `relayc prove --jitter`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use relayc_compiler::value::Integer;
use relayc_compiler::{Compiler, Spec, Term, error, listed, outermost};
use relayc_hardware::jitter::{Prover, Rig, STEPS, Witness};
use relayc_runtime::{Chip, Netlist, Wire};
use relayc_syntax::ast::{ClaimKind, Operator};
use relayc_verify::prove::temporal::{self, Finding, Monitor, is_standard};
use relayc_verify::prove::{self, Soundness, Verdict, free_ports};
use relayc_verify::safety::Stimulus;
use relayc_verify::testing::Set;
use serde_json::json;

use super::judge::{NO_HAZARD, indented};
use super::report::{Judgement, Report};
use super::{Arguments, Waves};
use crate::disk::Disk;
use crate::failure::{Outcome, usage};
use crate::jitter::{self, RelayOptions};
use crate::{console, memory};

#[derive(clap::Args)]
pub struct AnyTimesOptions {
    /// Prove it of each top chip as built, under every choice of its relays' times
    #[arg(long)]
    pub jitter: bool,
    #[command(flatten)]
    pub relays: RelayOptions,
}

/// A top chip as built.
struct Top<'a> {
    file: &'a Path,
    netlist: Netlist,
    rig: Arc<Rig>,
}

pub fn run(
    arguments: &Arguments,
    disk: &Disk,
    mut compiler: Compiler,
    files: &[PathBuf],
) -> Outcome {
    if let Some(graph) = files.iter().find(|it| super::aiger::is_aiger(it)) {
        let message = format!("the properties of `{}` speak of gates, not relays", graph.display());
        return usage("jitter_of_aiger", &message, "prove that file without `--jitter`");
    }
    let mut outer = Vec::new();
    for file in files {
        let found = prove::outer_chips(&mut compiler, file, arguments.top.as_deref());
        outer.extend(found.into_iter().flatten().map(|chip| (file, chip)));
    }
    let mut tops = Vec::new();
    for chip in outermost(outer.iter().map(|it| it.1.clone()).collect()) {
        let (file, _) =
            outer.iter().find(|it| Arc::ptr_eq(&it.1, &chip)).expect("it is among them");
        let has_claims = |it: &&Chip| !compiler.claims(it).is_empty();
        let is_asked = prove::has_ground(&compiler, &chip)
            || !compiler.specs(&chip).is_empty()
            || chip.definitions().iter().any(has_claims);
        let Some(Ok(netlist)) = is_asked.then(|| compiler.netlist(chip)) else { continue };
        match arguments.any_times.relays.rig(&netlist) {
            Ok(rig) => tops.push(Top { file, netlist, rig }),
            Err(fault) => _ = compiler.session.diagnostics.report(fault),
        }
    }
    console::report(&mut compiler.session)?;
    tops.retain(|top| has_promises(&compiler, &top.netlist));
    if tops.is_empty() {
        let error = error!("no_specs", "there is nothing to prove here");
        let help = "`--jitter` asks of top chips; give one a promise, such as `spec always !(a && b);`, or name an inner one with `--top`";
        return super::trials::run(arguments, compiler, files)?.ok_or(error.help(help).into());
    }
    let inner = tops.iter().flat_map(|top| {
        let chips = top.netlist.top_chip().definitions().into_iter().rev().skip(1);
        chips.filter(|it| !is_standard(&top.netlist, it))
    });
    let is_skipped = |chip: &&Chip| {
        !compiler.specs(chip).is_empty()
            || compiler.claims(chip).iter().any(|it| it.kind == ClaimKind::Reachable)
    };
    if let skipped @ [_, ..] =
        &inner.filter(is_skipped).map(|it| &it.name).unique().collect_vec()[..]
    {
        let chips = listed(skipped);
        console::say(format!(
            "left out, unless named with `--top`: the specs with `after` or `reachable` of {chips}"
        ));
    }
    let report = Report::new(&arguments.proof, &compiler.session.sources);
    let mut teller = Teller { arguments, report, waves: arguments.waves.start(disk)? };
    tops.iter().try_for_each(|top| teller.chip(&compiler, top))?;
    teller.report.finish()
}

fn has_promises(compiler: &Compiler, netlist: &Netlist) -> bool {
    let top = &**netlist.top_chip();
    let promises = |chip: &Chip| {
        compiler.claims(chip).iter().any(|claim| match std::ptr::eq(chip, top) {
            true => claim.kind != ClaimKind::Assume,
            false => claim.kind != ClaimKind::Reachable && !is_standard(netlist, chip),
        })
    };
    prove::has_ground(compiler, top)
        || !compiler.specs(top).is_empty()
        || top.definitions().into_iter().any(promises)
}

struct Teller<'a> {
    arguments: &'a Arguments,
    report: Report<'a>,
    waves: Waves<'a>,
}

impl Teller<'_> {
    fn chip(&mut self, compiler: &Compiler, top: &Top) -> Outcome {
        let (netlist, options) = (&top.netlist, self.report.options);
        let (chip, spread) = (netlist.top_chip(), self.arguments.any_times.relays.spread);
        memory::room_to_analyse(netlist)?;
        self.report.begin(&chip.name);
        let specs = compiler.specs(chip);
        let monitor = Monitor::with_steady_specs(compiler, netlist).and_then(|it| {
            temporal::check_assumptions(netlist, &it, options.deadline()).map(|()| it)
        });
        let monitor = match monitor {
            Ok(monitor) => monitor,
            Err(fault) => return self.report.refuse(&chip.name, &fault),
        };
        let prover = Prover::new((netlist, &top.rig), spread, &monitor);
        if prove::has_ground(compiler, chip) {
            let (soundness, witness) = match &prover {
                Ok(prover) => prover.find_hazard(options.time()),
                &Err(obstacle) => (Soundness::Unknown { ticks: 0, obstacle }, None),
            };
            let mut judgement = self.report.of_hazards(netlist, &soundness);
            if let (Soundness::Refuted(incident), Some(witness)) = (&soundness, &witness) {
                self.show(&mut judgement, top, witness, &incident.stimulus, false)?;
            }
            self.report.tell(&chip.name, NO_HAZARD, chip.place, judgement)?;
        }
        for (index, check) in monitor.checks.iter().enumerate().filter(|it| !it.1.is_assumed()) {
            let (mut finding, witness) = match &prover {
                Ok(prover) => prover.decide(index, options.time()),
                &Err(obstacle) => (Finding::Unknown { ticks: 0, obstacle }, None),
            };
            // No test watches a spec with `after`, so this one has to expect it.
            let steady = specs.iter().filter(|it| it.place == check.place && it.reach() == 0);
            if let Finding::Found(run) = &mut finding
                && let Some(all) = steady.map(expectation).reduce(Term::and)
            {
                run.test = run.stimulus.test(netlist, "counterexample", Some(&all));
            }
            let mut judgement = self.report.of_check(check, &finding);
            let mut steady = specs
                .iter()
                .filter(|it| it.place == check.place && matches!(finding, Finding::Never));
            if let Some(spec) = steady.find(|it| temporal::is_vacuous(netlist, it, options.time()))
            {
                judgement = self.report.of_spec(netlist, spec, &Verdict::Vacuous);
            } else if let (Finding::Found(run), Some(witness)) = (&finding, &witness) {
                if run.is_passing {
                    let note = "  a trace has only the ticks, so see the steps between them with `--wave`\n";
                    judgement.details =
                        judgement.details.replacen("\n\ntest ", &format!("\n{note}\ntest "), 1);
                }
                let is_wanted = check.kind == ClaimKind::Reachable;
                self.show(&mut judgement, top, witness, &run.stimulus, is_wanted)?;
            }
            self.report.tell(&chip.name, &self.report.title(check), check.place, judgement)?;
        }
        Ok(())
    }

    /// Adds the times, the commands that run them, and the waveform.
    fn show(
        &mut self,
        judgement: &mut Judgement,
        top: &Top,
        witness: &Witness,
        stimulus: &Stimulus,
        is_wanted: bool,
    ) -> Outcome {
        let (Top { netlist, rig, .. }, Witness { times, jittered, is_no_race, .. }) =
            (top, witness);
        let parts = times.parts(rig);
        let lead = if is_wanted {
            "some times get there, and others may not; these do"
        } else {
            "these times matter"
        };
        let mut notes = match parts.is_empty() {
            false => jitter::notes(
                &format!("{lead}, with 8/8 for all other parts"),
                netlist,
                &rig.machine,
                &parts,
            ),
            true if is_wanted => vec![format!("{lead}: 8/8 for every part")],
            true => vec!["every part takes 8/8 of a tick".to_owned()],
        };
        notes.extend(
            is_no_race.then(|| "this is no race: it fails with ideal relays too".to_owned()),
        );
        let notes = notes.iter().map(|it| format!("  {}\n", it.replace('\n', "\n    "))).join("");
        let title = if is_wanted { "the way there" } else { "counterexample" };
        let [test, run] = self.commands(top, title, witness, stimulus);
        let commands = indented([&*run, &*test].into_iter());
        let again =
            format!("  to see it again, with the second once the test is pasted:\n{commands}");
        let test_at =
            judgement.details.rfind("\n\ntest ").map_or(judgement.details.len(), |it| it + 1);
        judgement.details.insert_str(test_at, &(notes + &again));

        let names = relayc_hardware::machine::Names::new(netlist, &rig.machine);
        let parts = parts.iter().map(|(part, it)| {
            json!({"part": part.designator(), "name": names.part(part), "pull_in": it.pull_in, "drop_out": it.drop_out})
        });
        judgement.fields["times"] = parts.collect();
        judgement.fields["jitter"] = times.to_string().into();
        judgement.fields["command"] = run.into();
        self.waves.of_run(judgement, netlist, stimulus, || Box::new(jittered.start()), STEPS.into())
    }

    /// Those of `test` and of `run`.
    fn commands(
        &self,
        top: &Top,
        title: &str,
        witness: &Witness,
        stimulus: &Stimulus,
    ) -> [String; 2] {
        let (file, ticks) = (top.file.to_string_lossy(), stimulus.0.len().to_string());
        let sets = sets(&top.netlist, stimulus).iter().map(Set::to_string).collect_vec();
        let mut run =
            vec!["run", &file, "--top", &top.netlist.top_chip().name, "--ticks", &ticks, "--trace"];
        run.extend(sets.iter().flat_map(|set| ["--set", set]));
        let times = self.arguments.any_times.relays.words(&witness.times);
        [vec!["test", &file, "--only", title], run].map(|mut words| {
            words.extend(self.arguments.limits.constants.iter().flat_map(|it| ["--const", it]));
            words.extend(times.iter().map(String::as_str));
            format!("relayc {}", shlex::try_join(words).unwrap_or_default())
        })
    }
}

/// What `spec` says of a tick in which the inputs have been steady for long enough.
fn expectation(spec: &Spec) -> Term {
    let equation = spec.equation.clone();
    let Some(premise) = spec.premise.clone() else { return equation };
    Term::Chain(Box::new(Term::Not(Box::new(premise))), vec![(Operator::LogicalOr, equation)])
}

/// Each change of a port.
fn sets(netlist: &Netlist, stimulus: &Stimulus) -> Vec<Set> {
    let (mut sets, mut before) = (Vec::new(), &[][..]);
    for (tick, now) in (0..).zip(&stimulus.0) {
        for (path, wires) in free_ports(netlist) {
            let value = |set: &[Wire]| Integer::from_bits(wires.iter().map(|it| set.contains(&it)));
            sets.extend((value(before) != value(now)).then(|| Set {
                path: path.to_string(),
                value: value(now),
                tick,
            }));
        }
        before = now;
    }
    sets
}
