//! Where things are, what is kept between runs, and running other programs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs, path};

pub struct Finished {
    pub stdout: String,
    pub stderr: String,
    pub seconds: f64,
}

pub fn succeed(command: &mut Command) -> Finished {
    let started = Instant::now();
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let seconds = started.elapsed().as_secs_f64();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{command:?}: {stdout}{stderr}");
    Finished { stdout, stderr, seconds }
}

/// Fills the folder by `build`, unless it was last filled for the same `key`. Gives the seconds that `build` gave.
pub fn cached(folder: &Path, key: &str, build: impl FnOnce() -> f64) -> f64 {
    let (key_file, seconds_file) = (folder.join("key"), folder.join("seconds"));
    if !fs::read_to_string(&key_file).is_ok_and(|it| it == key) {
        let _ = fs::remove_dir_all(folder);
        fs::create_dir_all(folder).unwrap();
        fs::write(&seconds_file, build().to_string()).unwrap();
        fs::write(key_file, key).unwrap();
    }
    fs::read_to_string(seconds_file).unwrap().parse().unwrap()
}

/// The top file of a design to import, and a text that changes whenever the design does.
pub fn design(name: &str) -> (PathBuf, String) {
    let folder = cache().join("designs");
    succeed(Command::new("bash").arg(root().join("bench/imports/fetch")).arg(&folder));
    let top = folder.join(format!("{name}.v"));
    let ours = [&top, &folder.join("exerciser.v"), &folder.join("program.vh")];
    let text = ours.map(|it| fs::read_to_string(it).unwrap()).concat();
    (top, text)
}

pub fn workload(file: &str) -> PathBuf {
    root().join("bench/workloads").join(file)
}

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn cache() -> PathBuf {
    path::absolute(env::var_os("PEERS_CACHE").unwrap_or(env!("CARGO_TARGET_TMPDIR").into()))
        .unwrap()
}
