//! A `relayc` program, and the jobs that it is timed at.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs, iter};

use serde_json::Value;

use crate::files::{Finished, cache, cached, design, root, succeed};
use crate::timing::{Run, Runner};

#[derive(Clone)]
pub struct Relayc {
    pub name: &'static str,
    program: PathBuf,
}

/// An imported design, with its fastest safe clock.
pub struct Machine {
    pub file: PathBuf,
    /// The seconds that importing it took.
    pub import: f64,
    low: u64,
    high: u64,
}

impl Relayc {
    pub fn new(name: &'static str, program: PathBuf) -> Self {
        fs::create_dir_all(cache().join(name)).unwrap();
        Self { name, program: path::absolute(program).unwrap() }
    }

    pub fn ticks(&self, file: &Path, output: &'static str, options: &'static [&str]) -> Runner {
        let (this, file) = (self.clone(), file.to_owned());
        Runner::new(move |ticks| {
            timed(&succeed(this.run(&file, ticks).args(options)), output, ticks)
        })
    }

    pub fn clocks(&self, machine: &Machine) -> Runner {
        let (this, file) = (self.clone(), machine.file.clone());
        let Machine { low, high, .. } = *machine;
        Runner::new(move |clocks| {
            // The outputs are right in the tick of the next edge.
            timed(&succeed(&mut this.run(&file, clocks * (low + high) + low + 1)), "sum", clocks)
        })
    }

    pub fn waves(&self, file: &Path, output: &'static str, ending: &str) -> Runner {
        let (this, file, wave) =
            (self.clone(), file.to_owned(), self.own(&format!("wave.{ending}")));
        Runner::new(move |ticks| {
            let finished = succeed(this.run(&file, ticks).arg("--wave").arg(&wave));
            fs::remove_file(&wave).unwrap();
            // Finishing the file counts too.
            let timing =
                finished.stderr.lines().find(|it| it.contains("to the first tick")).unwrap();
            let seconds = finished.seconds - number_after(timing, "");
            Run { seconds, ..timed(&finished, output, ticks) }
        })
    }

    /// The test checks its own results. Compiling it does not count.
    pub fn tests(&self, file: &Path) -> Runner {
        let (this, file) = (self.clone(), file.to_owned());
        let test = move |rounds: u64| {
            succeed(this.command("test", &file).args(["--const", &format!("ROUNDS={rounds}")]))
        };
        let compiling = test(0).seconds.min(test(0).seconds);
        Runner::new(move |rounds| {
            let Finished { stdout, seconds, .. } = test(rounds);
            let steps = number_after(&stdout[stdout.rfind('(').unwrap()..], "(") as u64;
            Run { output: None, steps, seconds: seconds - compiling }
        })
    }

    /// The seconds from start to exit.
    pub fn whole_run(&self, file: &Path, ticks: u64) -> f64 {
        succeed(&mut self.run(file, ticks)).seconds
    }

    pub fn contacts(&self, file: &Path) -> u64 {
        let stats = succeed(self.command("stats", file).args(["--format", "json"])).stdout;
        serde_json::from_str::<Value>(&stats).unwrap()["contacts"].as_u64().unwrap()
    }

    pub fn export(&self, file: &Path, ending: &str) -> PathBuf {
        let exported = self.own(&format!("exported.{ending}"));
        succeed(self.command("build", file).arg("-o").arg(&exported));
        exported
    }

    pub fn import(&self, name: &str) -> Machine {
        let (top, text) = design(name);
        let folder = self.own(name);
        let (source, file) = (folder.join("machine.relay"), folder.join("machine.rnet"));
        let import = cached(&folder, &(self.version() + &text), || {
            let stats = succeed(self.command("stats", &top).args(["--top", "bench"])).stdout;
            let [low, high] = ["low: ", "high: "].map(|it| number_after(&stats, it));
            let main = format!(
                "use {top:?}::{{bench}};
                chip Main(out sum[32]) {{ clock clk(low: {low}, high: {high}); bench(clk, sum); }}"
            );
            fs::write(&source, main).unwrap();
            succeed(self.command("build", &source).arg("-o").arg(&file)).seconds
        });
        let main = fs::read_to_string(source).unwrap();
        let [low, high] = ["low: ", "high: "].map(|it| number_after(&main, it) as u64);
        Machine { file, import, low, high }
    }

    /// The example, as relays.
    pub fn picorv32(&self) -> PathBuf {
        let (folder, example) = (self.own("picorv32"), root().join("examples/picorv32"));
        let text =
            ["system.v", "program.vh"].map(|it| fs::read_to_string(example.join(it)).unwrap());
        cached(&folder, &(self.version() + &text.concat()), || {
            let (own, path) = (self.program.parent().unwrap().into(), env::var_os("PATH").unwrap());
            let path = env::join_paths(iter::once(own).chain(env::split_paths(&path))).unwrap();
            succeed(Command::new("bash").arg(example.join("build")).arg(&folder).env("PATH", path))
                .seconds
        });
        folder.join("machine.rnet")
    }

    /// A text that changes whenever the program does.
    fn version(&self) -> String {
        format!("{:?} {:?}\n", self.program, self.program.metadata().unwrap().modified().unwrap())
    }

    fn own(&self, file: &str) -> PathBuf {
        cache().join(self.name).join(file)
    }

    fn run(&self, file: &Path, ticks: u64) -> Command {
        let mut command = self.command("run", file);
        command.args(["--timing", "--format", "json", "--ticks", &ticks.to_string()]);
        command
    }

    fn command(&self, verb: &str, file: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.arg(verb).arg(file);
        command
    }
}

fn timed(run: &Finished, output: &str, steps: u64) -> Run {
    let values: Value = serde_json::from_str(&run.stdout).unwrap();
    let output = Some(values["values"][output].as_str().unwrap().to_owned());
    Run { output, steps, seconds: number_after(&run.stderr, " ticks in ") }
}

fn number_after(text: &str, label: &str) -> f64 {
    let (_, rest) = text.split_once(label).unwrap_or_else(|| panic!("no `{label}` in {text}"));
    rest.split([' ', ',', ')', '`']).next().unwrap().parse().unwrap()
}
