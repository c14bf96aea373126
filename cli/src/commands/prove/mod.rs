//! `relayc prove`.

mod aiger;
mod jitter;
pub mod judge;
pub mod report;
mod trials;
pub mod waves;

use std::path::PathBuf;
use std::sync::Arc;

use relayc_compiler::{Compiler, error, outermost};
use relayc_runtime::{EngineKind, Netlist};
use relayc_syntax::ast::ClaimKind;
use relayc_verify::prove::temporal::{self, Finding, Monitor};
use relayc_verify::prove::{self, Soundness, Verdict};
use relayc_verify::safety::Stimulus;

use crate::disk::{self, Disk};
use crate::failure::{Outcome, usage};
use crate::options::{LimitOptions, ProofOptions};
use crate::{console, memory};
use report::{Judgement, Report};
use waves::{WaveOptions, Waves};

/// Prove each spec, and that no short circuit can close, or show a case that breaks it
#[derive(clap::Args)]
pub struct Arguments {
    /// Circuits, AIGER files with properties, and folders of sources
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// Only this chip, such as 'Adder<64>', and those inside it [default: all that `check` builds]
    #[arg(long, value_name = "CHIP")]
    top: Option<String>,
    #[command(flatten)]
    any_times: jitter::AnyTimesOptions,
    #[command(flatten)]
    waves: WaveOptions,
    #[command(flatten)]
    proof: ProofOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub fn run(arguments: Arguments) -> Outcome {
    let disk = Disk::default();
    let mut compiler = arguments.limits.compiler(&disk);
    let mut outer = Vec::new();
    let is_seed = |it: &PathBuf| {
        !it.exists() && it.to_string_lossy().starts_with(|it: char| it.is_ascii_digit())
    };
    if arguments.any_times.jitter && arguments.paths.iter().skip(1).any(is_seed) {
        return usage(
            "seed_in_proof",
            "`prove --jitter` takes no seed",
            "leave it out: the proof covers every choice of times",
        );
    }
    let files = disk::find_files(&arguments.paths, &["relay"])?;
    arguments.limits.replace_constants(&mut compiler, &files)?;
    if arguments.any_times.jitter {
        return jitter::run(&arguments, &disk, compiler, &files);
    }
    let (graphs, files): (Vec<_>, _) = files.into_iter().partition(|it| aiger::is_aiger(it));
    let read = |it: &PathBuf| aiger::read(&mut compiler.session, it, arguments.top.as_deref());
    let graphs = Vec::from_iter(graphs.iter().filter_map(read));
    for file in files {
        let found = prove::outer_chips(&mut compiler, &file, arguments.top.as_deref());
        outer.extend(found.into_iter().flatten());
    }
    // An inner chip may be safe only as it is used, so some things are asked of the top ones alone.
    let mut tops = Vec::new();
    for chip in outermost(outer.clone()) {
        let has_ground = prove::has_ground(&compiler, &chip);
        if has_ground || chip.definitions().iter().any(|it| !compiler.claims(it).is_empty()) {
            tops.extend(compiler.netlist(chip).map(|netlist| (netlist, has_ground)));
        }
    }
    console::report(&mut compiler.session)?;
    let chips = prove::promising_chips(&compiler, &outer);
    let has_specs = |chip| {
        !compiler.specs(chip).is_empty()
            || compiler.claims(chip).iter().any(|it| it.kind != ClaimKind::Assume)
    };
    let is_inner = |chip: &Arc<_>| !tops.iter().any(|(top, _)| Arc::ptr_eq(top.top_chip(), chip));
    if graphs.is_empty()
        && !chips.iter().any(|it| has_specs(it) || is_inner(it))
        && !tops.iter().any(|it| it.1)
    {
        let error = error!("no_specs", "there is nothing to prove here");
        return Err(error.help("give a chip a promise, such as `spec always !(a && b);` or `spec y == a & b after 1;`").into());
    }

    let sources = &compiler.session.sources;
    let (report, waves) = (Report::new(&arguments.proof, sources), arguments.waves.start(&disk)?);
    let mut prover = Prover { compiler: &compiler, report, waves };
    for chip in chips.iter().filter(|it| is_inner(it)) {
        prover.chip(&Netlist::flatten(chip.clone(), sources.names()), None)?;
    }
    for (netlist, has_ground) in &tops {
        prover.chip(netlist, Some(*has_ground))?;
    }
    graphs.into_iter().try_for_each(|(file, model)| prover.aiger(&file, model))?;
    prover.report.finish()
}

struct Prover<'a> {
    compiler: &'a Compiler<'a>,
    report: Report<'a>,
    waves: Waves<'a>,
}

impl Prover<'_> {
    /// A top chip comes with whether it has ground.
    fn chip(&mut self, netlist: &Netlist, as_top: Option<bool>) -> Outcome {
        let (chip, options) = (netlist.top_chip(), self.report.options);
        memory::room_to_analyse(netlist)?;
        self.report.begin(&chip.name);
        let monitor = match as_top {
            Some(_) => Monitor::of(self.compiler, netlist),
            None => Monitor::own(netlist, self.compiler.claims(chip)),
        };
        let checked = monitor.and_then(|it| {
            temporal::check_assumptions(netlist, &it, options.deadline()).map(|()| it)
        });
        let monitor = match checked {
            Ok(monitor) => monitor,
            Err(fault) => return self.report.refuse(&chip.name, &fault),
        };
        if as_top == Some(true) {
            let soundness = prove::find_hazard_under(netlist, &monitor, options.deadline());
            let mut judgement = self.report.of_hazards(netlist, &soundness);
            if let Soundness::Refuted(incident) = &soundness {
                self.wave(&mut judgement, netlist, &incident.stimulus)?;
            }
            self.report.tell(&chip.name, judge::NO_HAZARD, chip.place, judgement)?;
        }
        self.steady_specs(netlist)?;
        for (check, finding) in temporal::decide(netlist, &monitor, options.time()) {
            let check = &monitor.checks[check];
            let mut judgement = self.report.of_check(check, &finding);
            if let Finding::Found(run) = &finding {
                self.wave(&mut judgement, netlist, &run.stimulus)?;
            }
            self.report.tell(&chip.name, &self.report.title(check), check.place, judgement)?;
        }
        Ok(())
    }

    fn steady_specs(&mut self, netlist: &Netlist) -> Outcome {
        let chip = netlist.top_chip();
        for spec in self.compiler.specs(chip) {
            let verdict = prove::prove(netlist, spec, self.report.options.deadline());
            let mut judgement = self.report.of_spec(netlist, spec, &verdict);
            if let Verdict::Refuted(case) = &verdict {
                let end = case.tick.saturating_add(spec.delay).saturating_add(1);
                self.waves.write(
                    &mut judgement,
                    netlist,
                    || case.start(netlist),
                    |engine, wave| {
                        while engine.ticks() < end {
                            engine.run_until_change(end - engine.ticks());
                            wave.write(&engine.changes().take())?;
                        }
                        Ok(())
                    },
                )?;
            }
            self.report.tell(
                &chip.name,
                &self.report.statement(spec.place),
                spec.place,
                judgement,
            )?;
        }
        Ok(())
    }

    fn wave(
        &mut self,
        judgement: &mut Judgement,
        netlist: &Netlist,
        stimulus: &Stimulus,
    ) -> Outcome {
        self.waves.of_run(
            judgement,
            netlist,
            stimulus,
            || EngineKind::Reference.start(netlist.circuit(), &[]),
            1,
        )
    }
}
