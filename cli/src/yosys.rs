//! Running the user's Yosys.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use relayc_compiler::import::Synthesis;

/// Gives what Yosys printed, and the further files that the design made it read.
pub fn run(job: Synthesis) -> io::Result<(Output, Vec<PathBuf>)> {
    let folder = job.path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    let mut design = tempfile::tempfile()?;
    design.write_all(job.design.as_bytes())?;
    design.rewind()?;
    let rule = tempfile::NamedTempFile::new()?.into_temp_path();
    let output = Command::new("yosys")
        .args(["-q", "-f", job.front_end, "-p", job.script, "-E"])
        .args([rule.as_os_str(), "-".as_ref()])
        .current_dir(folder)
        .stdin(design)
        .output()?;
    let rule = String::from_utf8_lossy(&std::fs::read(rule)?).into_owned();
    Ok((output, prerequisites(&rule).map(|name| folder.join(name)).collect()))
}

/// Reads a rule for `make`, in which only a space is escaped.
fn prerequisites(rule: &str) -> impl Iterator<Item = String> {
    let names = rule.split_once(": ").map_or("", |(_, names)| names).replace("\\ ", "\0");
    let names: Vec<_> = names.split_whitespace().map(|name| name.replace('\0', " ")).collect();
    names.into_iter()
}
