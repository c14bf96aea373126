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
fn each_preset_on_the_reference_page_gives_a_first_value() {
    let page = fs::read_to_string(root().join("docs/library.md")).unwrap();
    let presets = page.split("\n### ").filter_map(|chip| {
        let (preset, rest) = chip.split_once("`preset ")?.1.split_once(";`")?;
        rest.trim_start().starts_with("gives it a first value").then_some(())?;
        Some((chip.split('`').nth(1)?.split_once('(')?, preset.split_once('.')?.1))
    });
    let presets = Vec::from_iter(presets);
    assert_eq!(presets.len(), 12);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("preset.relay");
    for ((head, ports), preset) in presets {
        let (name, size) = head.split_once('<').map_or((head, ""), |(name, _)| (name, "<10>"));
        let inputs = ports.split(", ").filter_map(|it| it.strip_prefix("in ")?.split('[').next());
        let inputs = Vec::from_iter(inputs.map(|input| format!("{input}: 0"))).join(", ");
        let value = preset.split_once(" = ").unwrap().1;
        let source = format!(
            "use std::{{{name}}};
             chip Main() {{ let it = {name}{size}({inputs}); preset it.{preset}; }}
             test \"holds\" for Main {{ tick 20; expect it.q == {value}; }}"
        );
        fs::write(&path, source).unwrap();
        let Output { status, stdout, stderr } = relayc(&["test", path.to_str().unwrap()]);
        assert!(
            status.success(),
            "{name}: {}",
            String::from_utf8([stdout, stderr].concat()).unwrap()
        );
    }
}

#[test]
fn the_library_and_the_examples_are_formatted() {
    succeed(&["fmt", "--check", "stdlib/chips", "examples", "bench"]);
}
