//! `relayc` beside Verilator, in turns. It prints the tables of `docs/performance.md`, which says how to use it.

mod files;
mod relayc;
mod timing;
mod verilator;
mod workloads;

use std::{env, iter};

use files::workload;
use relayc::Relayc;
use timing::{Runner, paces};
use verilator::Model;
use workloads::{GROUPS, Group, Job};

/// Two million contacts take some seconds to reach their full speed.
const HACK_SECONDS: f64 = 8.0;
const COMPARISONS: [&str; 5] = ["rows", "flat", "words", "engines", "hack"];

struct Bench {
    ours: Relayc,
    other: Option<Relayc>,
    words: Vec<String>,
    only_builds: bool,
}

/// A workload, ready to be timed.
struct Contest {
    model: Model,
    /// Ours, and then any other.
    runners: Vec<Runner>,
    contacts: u64,
    /// The seconds that ours takes to import the design, or else to reach its first tick.
    start: f64,
}

fn main() {
    let (builds, words): (Vec<_>, _) =
        env::args().skip(1).filter(|it| !it.starts_with('-')).partition(|it| it == "build");
    let bench = Bench {
        ours: Relayc::new("ours", env!("CARGO_BIN_EXE_relayc").into()),
        other: env::var_os("PEERS_OTHER").map(|it| Relayc::new("other", it.into())),
        words,
        only_builds: !builds.is_empty(),
    };
    let mut long_runs = Vec::new();
    for group in &GROUPS {
        let ratios = bench.table(group);
        summarise(group.title, &ratios);
        if matches!(group.job, Job::Run) {
            long_runs.extend(ratios);
        }
    }
    summarise("All long runs", &long_runs);
    bench.comparisons();
}

impl Bench {
    fn programs(&self) -> impl Iterator<Item = &Relayc> {
        iter::once(&self.ours).chain(&self.other)
    }

    fn is_chosen(&self, group: &str, name: &str) -> bool {
        let is_named = |word: &str| self.words.iter().any(|it| it == word);
        self.words.is_empty() || is_named(name) || is_named(group)
    }

    /// Prints a row for each chosen workload, and gives its ratio.
    fn table(&self, group: &Group) -> Vec<(&'static str, f64)> {
        let mut ratios = Vec::new();
        for &(name, output) in group.workloads.iter().filter(|it| self.is_chosen(group.word, it.0))
        {
            let Contest { model, runners, contacts, start } = self.prepare(group.job, name, output);
            if self.only_builds {
                println!("built {name}");
                continue;
            }
            if ratios.is_empty() {
                self.heading(group);
            }
            let paces = paces(iter::once(model.runner).chain(runners).collect());
            let peer = paces[0];
            print!("| {name} | {contacts} | {peer:.0} ns |");
            for pace in &paces[1..] {
                print!(" {pace:.1} ns | {} |", times(peer / pace));
            }
            println!(" {:.1} s | {start:.3} s |", model.build);
            ratios.push((name, peer / paces[1]));
        }
        ratios
    }

    fn heading(&self, group: &Group) {
        let other = if self.other.is_some() { " Other | Ratio |" } else { "" };
        let start = if matches!(group.job, Job::Import) { "Import" } else { "First tick" };
        let title = group.title;
        println!(
            "\n| {title} | Contacts | Verilator | relayc | Ratio |{other} Verilator's build | {start} |"
        );
        println!("|---|{}", "--:|".repeat(4 + 2 * self.programs().count()));
    }

    fn prepare(&self, job: Job, name: &str, output: &'static str) -> Contest {
        if let Job::Import = job {
            let machines: Vec<_> = self.programs().map(|it| it.import(name)).collect();
            return Contest {
                model: verilator::original(name),
                runners: iter::zip(self.programs(), &machines)
                    .map(|(it, m)| it.clocks(m))
                    .collect(),
                contacts: self.ours.contacts(&machines[0].file),
                start: machines[0].import,
            };
        }
        let (name, ending) = name.split_once('.').unwrap_or((name, ""));
        let source = match name {
            "picorv32" => self.ours.picorv32(),
            _ => workload(&format!("{name}.relay")),
        };
        let runner = |it: &Relayc| match job {
            Job::Wave => it.waves(&source, output, ending),
            Job::Test => it.tests(&source),
            _ => it.ticks(&source, output, &[]),
        };
        Contest {
            model: verilator::relays(name, &self.ours.export(&source, "v"), output),
            runners: self.programs().map(runner).collect(),
            contacts: self.ours.contacts(&source),
            start: self.ours.whole_run(&source, 1),
        }
    }

    fn comparisons(&self) {
        let is_chosen = |name| self.is_chosen("comparisons", name);
        let rows = is_chosen("rows")
            .then(|| verilator::relays("rows", &workload("automaton_rows.v"), "row"));
        if self.only_builds || !COMPARISONS.into_iter().any(is_chosen) {
            return;
        }
        println!("\n| Comparison | First | Second | Ratio |\n|---|--:|--:|--:|");
        let ours = |file, output, options| self.ours.ticks(&workload(file), output, options);
        if let Some(model) = rows {
            let title = "Automaton: Verilator with a vector a row, and relayc";
            compare(title, model.runner, ours("automaton.relay", "row", &[]));
        }
        if is_chosen("flat") {
            for (file, output) in [("automaton.relay", "row"), ("computer.relay", "shown")] {
                let flat =
                    self.ours.ticks(&self.ours.export(&workload(file), "relay"), output, &[]);
                compare(
                    &format!("`{file}`: flat, and with its chips"),
                    flat,
                    ours(file, output, &[]),
                );
            }
        }
        if is_chosen("words") {
            let [large, small] = [&["--top", "Memory<14>"], &["--top", "Memory<8>"]]
                .map(|top| ours("ram.relay", "sum", top));
            compare("RAM: 16,384 words, and 256", large.unchecked(), small);
        }
        if is_chosen("engines") {
            let reference = ours("hack.relay", "d", &["--engine", "reference"]);
            let fast = ours("hack.relay", "d", &[]).lasting(HACK_SECONDS);
            compare("Hack: the reference engine, and the fast one", reference, fast);
        }
        if is_chosen("hack") {
            self.programs().for_each(warm_up_hack);
        }
    }
}

fn compare(title: &str, first: Runner, second: Runner) {
    let paces = paces(vec![first, second]);
    println!(
        "| {title} | {:.0} ns | {:.1} ns | {} |",
        paces[0],
        paces[1],
        times(paces[0] / paces[1])
    );
}

fn warm_up_hack(program: &Relayc) {
    let both = || [1_000_000, 1].map(|ticks| program.whole_run(&workload("hack.relay"), ticks));
    let (once, again) = (both(), both());
    let [million, first] = [0, 1].map(|index| once[index].min(again[index]));
    println!(
        "| Hack ({}): a million ticks, and the first | {million:.2} s | {first:.2} s | {} |",
        program.name,
        times(million / first),
    );
}

fn summarise(title: &str, ratios: &[(&str, f64)]) {
    if let Some((name, worst)) = ratios.iter().min_by(|a, b| a.1.total_cmp(&b.1)) {
        let mean = (ratios.iter().map(|it| it.1.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let (count, mean, worst) = (ratios.len(), times(mean), times(*worst));
        println!(
            "\n{title}: {mean} in the geometric mean of {count}, and {worst} at worst, on {name}."
        );
    }
}

fn times(ratio: f64) -> String {
    format!("{ratio:.*}×", if ratio < 1.0 { 3 } else { 1 })
}
