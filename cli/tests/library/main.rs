//! The standard library and the examples, through the command line.

mod cabinet;
mod computer;
mod hack;
mod reference;
mod specs;
mod station;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn relayc(arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_relayc"));
    command.current_dir(root()).args(arguments).output().unwrap()
}

/// Runs a command that must succeed with no warning, and gives what it printed.
fn succeed(arguments: &[&str]) -> String {
    let Output { status, stdout, stderr } = relayc(arguments);
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(status.success() && !stderr.contains("Warning"), "{stdout}{stderr}");
    stdout
}

/// Runs each of `bodies` as a test of `chip`, which `file` defines.
fn pass(file: &str, chip: &str, bodies: impl IntoIterator<Item = String>) {
    let name = chip.split('<').next().unwrap();
    let mut source = format!("use {:?}::{{{name}}};\n", root().join(file));
    for (number, body) in bodies.into_iter().enumerate() {
        source += &format!("test \"{number}\" for {chip} {{\n{body}}}\n");
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("generated.relay");
    fs::write(&path, source).unwrap();
    succeed(&["test", path.to_str().unwrap()]);
}

#[test]
fn every_chip_and_example_passes_its_tests() {
    succeed(&["test", "stdlib/chips", "examples", "bench/workloads"]);
}

#[test]
fn no_chip_that_a_builder_clocks_from_flickers_as_built() {
    for poles in ["1", "2", "4"] {
        succeed(&["test", "cli/tests/library/flicker.relay", "--jitter=0..20", "--poles", poles]);
    }
}

#[test]
fn no_chip_or_example_gives_a_warning() {
    succeed(&["check", "stdlib/chips", "examples"]);
}

#[test]
fn every_spec_in_the_library_is_proved() {
    assert!(succeed(&["prove", "stdlib/chips"]).ends_with("0 false, 0 unknown\n"));
}

#[test]
fn the_clocked_chips_keep_their_specs_at_other_sizes() {
    let chips = [
        ("registers", "Latch", [1, 64]),
        ("registers", "BusRegister", [1, 64]),
        ("registers", "ShiftRegister", [2, 17]),
        ("counters", "ModuloCounter", [3, 1_000]),
        ("counters", "Counter", [1, 17]),
        ("counters", "ProgramCounter", [1, 17]),
        ("counters", "UpDownCounter", [1, 17]),
        ("timing", "Sequencer", [2, 17]),
        ("timing", "RingSequencer", [2, 17]),
    ];
    for (file, chip, sizes) in chips {
        for size in sizes {
            let (file, top) = (format!("stdlib/chips/{file}.relay"), format!("{chip}<{size}>"));
            assert!(
                succeed(&["prove", &file, "--top", &top]).contains(&format!("{top}: spec always"))
            );
        }
    }
}

#[test]
fn the_library_and_the_examples_are_formatted() {
    succeed(&["fmt", "--check", "stdlib/chips", "examples", "bench"]);
}
