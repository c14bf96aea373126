//! Verilator's models, which are kept until their Verilog changes.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::files::{cache, cached, design, root, succeed};
use crate::timing::{Run, Runner};

const OPTIONS: &str = "--cc --exe --build -j 0 -O3 --x-assign fast --x-initial fast --prefix Vmodel \
    --no-timing --output-split-cfuncs 1000 -Wno-fatal -Wno-lint -MAKEFLAGS OPT_FAST=-O2 \
    -CFLAGS -march=native -MAKEFLAGS CXX=c++ -MAKEFLAGS LINK=c++ -MAKEFLAGS AR=ar";
/// A model needs no warming up.
const SECONDS: f64 = 0.4;

pub struct Model {
    pub runner: Runner,
    /// The seconds that building it took.
    pub build: f64,
}

/// A circuit as `relayc build` writes it, which runs in ticks.
pub fn relays(name: &str, file: &Path, output: &str) -> Model {
    // With a tick on either edge, Verilator needs one evaluation where it would need two.
    let verilog = fs::read_to_string(file).unwrap().replace("posedge tick", "edge tick");
    let folder = cache().join("models").join(name);
    let build = cached(&folder, &verilog, || {
        fs::write(folder.join("model.v"), &verilog).unwrap();
        succeed(verilator(&folder, "tick", output).arg("model.v")).seconds
    });
    Model { runner: runner(&folder, |ticks| ticks - 1), build }
}

/// A design as its author wrote it, which runs in clocks.
pub fn original(name: &str) -> Model {
    let (top, text) = design(name);
    let folder = cache().join("models").join(name);
    let build = cached(&folder, &text, || {
        let mut command = verilator(&folder, "clk", "sum");
        command.arg(format!("-I{}", top.parent().unwrap().display()));
        succeed(command.args(["--top-module", "bench"]).arg(&top)).seconds
    });
    Model { runner: runner(&folder, |clocks| 2 * clocks), build }
}

fn verilator(folder: &Path, clock: &str, output: &str) -> Command {
    let mut command = Command::new("verilator");
    command.current_dir(folder).args(OPTIONS.split_whitespace()).arg(root().join("bench/main.cpp"));
    command.args(["-CFLAGS", &format!("-DCLOCK={clock} -DOUTPUT={output}")]);
    command
}

fn runner(folder: &Path, edges: fn(u64) -> u64) -> Runner {
    let program = folder.join("obj_dir/Vmodel");
    let run = move |steps| {
        let printed = succeed(Command::new(&program).arg(edges(steps).to_string())).stdout;
        let (output, seconds) = printed.trim().split_once(' ').unwrap();
        Run { output: Some(output.to_owned()), steps, seconds: seconds.parse().unwrap() }
    };
    Runner::new(run).lasting(SECONDS)
}
