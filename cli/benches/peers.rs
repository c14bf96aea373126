//! `relayc` beside Verilator, in turns. It prints the tables of `docs/performance.md`.
//!
//! Words after `--` choose workloads. Verilator's models are kept until their Verilog changes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

/// Each is run so many times, and the best counts.
const ROUNDS: usize = 3;
/// Each run takes about twice as long, or longer if warming up would be most of it.
const SECONDS: f64 = 1.0;
/// Two million contacts take some seconds to reach their full speed.
const HACK_SECONDS: f64 = 12.0;

/// The name, the output that is compared, and whether it counts for the mean.
const WORKLOADS: [(&str, &str, bool); 10] = [
    ("counter", "count", true),
    ("multiplier", "sum", true),
    ("picorv32", "result", true),
    ("automaton", "row", true),
    ("ram", "sum", true),
    ("computer", "shown", false),
    ("registers", "sum", false),
    ("self_timed", "sum", false),
    ("shift", "sum", false),
    ("grid_ram", "sum", false),
];

struct Run {
    output: String,
    seconds: f64,
}

type Runner<'a> = Box<dyn Fn(u64) -> Run + 'a>;

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|it| it == name);
    println!(
        "| Workload | Contacts | Verilator | relayc | Ratio | Flat | Ratio | Verilator's build | First tick |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    let mut logarithms = Vec::new();
    for (name, output, counts) in WORKLOADS.into_iter().filter(|it| is_chosen(it.0)) {
        let ratio = beside_verilator(name, output);
        logarithms.extend(counts.then(|| ratio.ln()));
    }
    let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
    println!("\nGeometric mean of the first {}: {mean:.1}×\n", logarithms.len());

    println!("| Comparison | First | Second | Ratio |\n|---|--:|--:|--:|");
    if is_chosen("rows") {
        let (model, _) =
            verilate("rows", &fs::read_to_string(workload("automaton_rows.v")).unwrap(), "row");
        let relays = relayc(workload("automaton.relay"), "row", &[]);
        compare(
            "Automaton: Verilator with a vector a row, and relayc",
            [model, relays],
            true,
            SECONDS,
        );
    }
    if is_chosen("words") {
        let sizes = [&["--top", "Memory<14>"], &["--top", "Memory<8>"]];
        compare(
            "RAM: 16,384 words, and 256",
            sizes.map(|top| relayc(workload("ram.relay"), "sum", top)),
            false,
            SECONDS,
        );
    }
    if is_chosen("hack") {
        let engines = [&["--engine", "reference"], &["--engine", "fast"]];
        compare(
            "Hack: the reference engine, and the fast one",
            engines.map(|it| relayc(workload("hack.relay"), "d", it)),
            true,
            HACK_SECONDS,
        );
    }
}

/// Prints a row, and gives the ratio.
fn beside_verilator(name: &str, output: &str) -> f64 {
    let source = if name == "picorv32" { picorv32() } else { workload(&format!("{name}.relay")) };
    let [verilog, flat] = ["v", "relay"].map(|ending| {
        let file = scratch().join(format!("{name}.{ending}"));
        succeed(relayc_command().arg("build").arg(&source).arg("-o").arg(&file));
        file
    });
    let stats = succeed(relayc_command().args(["stats", "--format", "json"]).arg(&source)).0;
    let contacts = &serde_json::from_str::<serde_json::Value>(&stats).unwrap()["contacts"];
    let (model, build) = verilate(name, &fs::read_to_string(verilog).unwrap(), output);
    let started = Instant::now();
    let chips = relayc(source, output, &[]);
    chips(1);
    let first_tick = started.elapsed().as_secs_f64();
    let [peer, chips, flat] = paces([model, chips, relayc(flat, output, &[])], true, SECONDS);
    println!(
        "| {name} | {contacts} | {peer:.0} ns | {chips:.1} ns | {:.1}× | {flat:.1} ns | {:.1}× | {build:.1} s | {:.0} ms |",
        peer / chips,
        peer / flat,
        first_tick * 1e3,
    );
    peer / chips
}

fn compare(title: &str, runners: [Runner; 2], must_agree: bool, time: f64) {
    let [first, second] = paces(runners, must_agree, time);
    println!("| {title} | {first:.0} ns | {second:.1} ns | {:.1}× |", first / second);
}

/// Nanoseconds a tick. Each runner gets as many ticks as fill the `time`, with any warming up.
fn paces<const N: usize>(runners: [Runner; N], must_agree: bool, time: f64) -> [f64; N] {
    let lengths = runners.each_ref().map(|run| {
        let mut ticks = 100;
        loop {
            let seconds = run(ticks).seconds.max(1e-6);
            if seconds > 0.7 * time && run(2 * ticks).seconds > 1.6 * seconds {
                return 2 * ticks;
            }
            ticks = (ticks as f64 * (time / seconds).clamp(2.0, 50.0)) as u64;
        }
    });
    if must_agree {
        let outputs = runners.each_ref().map(|run| run(lengths[0]).output);
        assert!(outputs.iter().all(|it| *it == outputs[0]), "the outputs differ: {outputs:?}");
    }
    let mut best = [f64::INFINITY; N];
    for index in (0..ROUNDS).flat_map(|_| 0..N) {
        let pace = runners[index](lengths[index]).seconds * 1e9 / lengths[index] as f64;
        best[index] = best[index].min(pace);
    }
    best
}

fn relayc<'a>(file: PathBuf, output: &'a str, options: &'a [&'a str]) -> Runner<'a> {
    Box::new(move |ticks| {
        let mut command = relayc_command();
        command.arg("run").arg(&file).args(options).args(["--timing", "--format", "json"]);
        let (values, timing) = succeed(command.args(["--ticks", &ticks.to_string()]));
        let values: serde_json::Value = serde_json::from_str(&values).unwrap();
        let (_, seconds) = timing.split_once(" ticks in ").unwrap();
        Run {
            output: values["values"][output].as_str().unwrap().to_owned(),
            seconds: seconds.split(' ').next().unwrap().parse().unwrap(),
        }
    })
}

/// The model, and the seconds that building it took.
fn verilate(name: &str, verilog: &str, output: &str) -> (Runner<'static>, f64) {
    let folder = scratch().join(name);
    let (file, timing) = (folder.join("model.v"), folder.join("seconds"));
    // With a tick on either edge, Verilator needs one evaluation where it would need two.
    let verilog = verilog.replace("posedge tick", "edge tick");
    if !timing.exists() || fs::read_to_string(&file).unwrap() != verilog {
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        fs::write(&file, verilog).unwrap();
        let options = "--cc --exe --build -j 0 -O3 --x-assign fast --x-initial fast --prefix Vmodel \
            --output-split-cfuncs 1000 -Wno-fatal -Wno-lint -MAKEFLAGS OPT_FAST=-O2 -CFLAGS -march=native \
            -MAKEFLAGS CXX=c++ -MAKEFLAGS LINK=c++ -MAKEFLAGS AR=ar";
        let (mut verilator, started) = (Command::new("verilator"), Instant::now());
        verilator.args(options.split_whitespace()).args(["-CFLAGS", &format!("-DOUTPUT={output}")]);
        succeed(verilator.arg("model.v").arg(root().join("bench/main.cpp")).current_dir(&folder));
        fs::write(&timing, started.elapsed().as_secs_f64().to_string()).unwrap();
    }
    let run = move |ticks: u64| {
        let printed = succeed(Command::new(folder.join("obj_dir/Vmodel")).arg(ticks.to_string())).0;
        let (output, seconds) = printed.trim().split_once(' ').unwrap();
        Run { output: output.to_owned(), seconds: seconds.parse().unwrap() }
    };
    (Box::new(run), fs::read_to_string(timing).unwrap().parse().unwrap())
}

fn picorv32() -> PathBuf {
    let folder = scratch().join("picorv32-sources");
    let own = Path::new(env!("CARGO_BIN_EXE_relayc")).parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([own].into_iter().chain(std::env::split_paths(&path))).unwrap();
    succeed(
        Command::new("bash")
            .arg(root().join("examples/picorv32/build"))
            .arg(&folder)
            .env("PATH", path),
    );
    folder.join("machine.rnet")
}

/// The standard output and standard error.
fn succeed(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{command:?}: {stderr}");
    (stdout, stderr)
}

fn relayc_command() -> Command {
    Command::new(env!("CARGO_BIN_EXE_relayc"))
}

fn workload(file: &str) -> PathBuf {
    root().join("bench/workloads").join(file)
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn scratch() -> PathBuf {
    env!("CARGO_TARGET_TMPDIR").into()
}
