//! The commands, as a shell or an editor runs them.

#[path = "../../../compiler/tests/common/circuits.rs"]
mod circuits;
#[path = "../../../tools/hardware/tests/hardware/machines.rs"]
mod machines;

mod cables;
mod constants;
mod digital;
mod draw;
mod embedding;
mod ground;
mod hazards;
mod jitter;
mod kicad;
mod language_server;
mod lists;
mod mechanisms;
mod memory;
mod outputs;
mod proofs;
#[cfg(unix)]
mod replacing;
mod run;
mod samples;
mod sheets;
mod streams;
mod timing;
mod why;
mod workbench;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const COUNTER: &str = "use std::{Counter};
chip Main(in hold, out q[4]) {
    clock clk(low: 4, high: 4);
    relay cells[2][8];
    wire enable;
    cells = cells;
    enable = !hold;
    let counter = Counter<4>(clk, enable, reset: 0, q);
}";

/// A temporary folder that holds `main.relay`.
struct Folder(TempDir);

struct Answer {
    status: i32,
    out: String,
    said: String,
}

impl Folder {
    fn new(main: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("main.relay", main);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_relayc"));
        command.current_dir(&self.0).args(shlex::split(line).unwrap());
        command
    }

    /// Runs a script that must succeed, in which `relayc` is the program.
    #[cfg(unix)]
    #[track_caller]
    fn shell(&self, script: &str) {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("relayc() {{ \"$RELAYC\" \"$@\"; }}; {script}")]);
        shell.env("RELAYC", env!("CARGO_BIN_EXE_relayc")).current_dir(&self.0);
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    }

    fn ask(&self, line: &str) -> Answer {
        let output = self.command(line).output().unwrap();
        let [out, said] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Answer { status: output.status.code().unwrap(), out, said }
    }

    /// What a command that must succeed prints.
    #[track_caller]
    fn run(&self, line: &str) -> String {
        let Answer { status, out, said } = self.ask(line);
        assert_eq!(status, 0, "{line}\n{out}{said}");
        out
    }

    #[track_caller]
    fn refuses(&self, line: &str, expected: i32, cause: &str) {
        let Answer { status, out, said } = self.ask(line);
        assert!(
            status == expected && (out + &said).contains(cause),
            "{line}: status {status}\n{said}"
        );
    }
}

/// A path in the folder beside the checkout.
fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path)
}

fn quoted(path: &Path) -> String {
    shlex::try_quote(path.to_str().unwrap()).unwrap().into_owned()
}
