//! The files that a run writes: a waveform as it goes, and memory images at its end.

use std::path::{Path, PathBuf};

use clap::ValueHint;
use relayc_compiler::{Diagnostic, image, listed};
use relayc_runtime::wave::{Selection, Waveform};
use relayc_runtime::{Engine, Netlist};
use relayc_simulation::{Design, Wires, sides};

use super::wave::WaveWriter;
use crate::disk::{self, Disk};
use crate::failure::{Failure, Outcome, usage};
use crate::output_file::OutputFile;
use crate::simulation::equation;

#[derive(clap::Args)]
pub struct OutputOptions {
    /// Write an array out as a memory image at the end
    #[arg(long, value_name = "PATH=FILE", value_parser = equation)]
    dump: Vec<String>,
    /// Write a waveform of every named wire: .vcd or .fst
    #[arg(long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    wave: Option<PathBuf>,
    /// Keep the waveform to this wire, or to what is inside this instance
    #[arg(long, value_name = "PATH", requires = "wave")]
    wave_only: Vec<String>,
    /// Keep the waveform to so many levels of chips below the top
    #[arg(long, value_name = "N", requires = "wave")]
    wave_depth: Option<usize>,
}

pub struct Outputs {
    dumps: Vec<(Wires, image::Format, OutputFile)>,
    pub wave: Option<WaveWriter>,
}

impl OutputOptions {
    pub fn has_files(&self) -> bool {
        self.wave.is_some() || !self.dump.is_empty()
    }

    /// What each `--dump` names. Any error is left with `circuit`.
    pub fn dumped(&self, circuit: &mut Design) -> Vec<Wires> {
        let read = |text: &String| {
            let place = circuit.argument("--dump", text);
            circuit.expr(place(sides(text).0)).and_then(|target| circuit.select(&target))
        };
        self.dump.iter().flat_map(read).collect()
    }

    /// A tick of the run has so many `steps`.
    pub fn create(
        &self,
        disk: &Disk,
        netlist: &Netlist,
        dumped: Vec<Wires>,
        steps: u64,
    ) -> Outcome<Outputs> {
        let dumps = dumped.into_iter().zip(&self.dump).map(|(wires, text)| {
            let path = Path::new(&text[sides(text).1]);
            let Some(format) = image::Format::of(path) else {
                return usage(
                    "unknown_ending",
                    "`--dump` cannot write assembly",
                    "write a `.hex` file",
                );
            };
            Ok((wires, format, disk.create(path)?))
        });
        let wave = self.wave.as_deref().map(|path| self.start_wave(disk, netlist, path, steps));
        Ok(Outputs { dumps: dumps.collect::<Outcome<_>>()?, wave: wave.transpose()? })
    }

    /// `failure` has cut the run short. Where it says nothing, old files could pass for new ones.
    pub fn abandoned(&self, failure: Failure) -> Failure {
        let dumps = self.dump.iter().map(|text| Path::new(&text[sides(text).1]));
        let files = dumps.chain(self.wave.as_deref()).filter(|it| it.is_file() || !it.exists());
        let files: Vec<_> = files.map(Path::display).collect();
        if files.is_empty() || !matches!(failure, Failure::ClosedPipe) {
            return failure;
        }
        let message =
            format!("the run stopped at a closed pipe, without writing {}", listed(&files));
        let help = "leave out `--trace`, or send the trace to a file";
        Diagnostic::error("closed_pipe", message).help(help).into()
    }

    fn start_wave(
        &self,
        disk: &Disk,
        netlist: &Netlist,
        path: &Path,
        steps: u64,
    ) -> Outcome<WaveWriter> {
        let format = disk::form_of(path, &disk::WAVE_FORMS)?;
        let selection = Selection { depth: self.wave_depth, paths: self.wave_only.clone() };
        if let Some(unknown) = selection.unknown_path(netlist) {
            let message = format!("`--wave-only {unknown}` selects no wire");
            let help = "name an instance, a wire or a whole bus, within `--wave-depth`";
            return Err(Diagnostic::error("unknown_name", message).help(help).into());
        }
        if self.wave_only.is_empty() {
            crate::memory::room_to_analyse(netlist)?;
        }
        let mut wave = Waveform::new(disk.create(path)?, format, netlist, &selection)?;
        wave.show_steps(steps);
        Ok(WaveWriter::start(wave)?)
    }
}

impl Outputs {
    /// A file that cannot be written does not cost the others.
    pub fn finish(self, engine: &mut dyn Engine) -> Outcome {
        let mut written = Ok(());
        for (wires, format, file) in self.dumps {
            let bits: Vec<_> = wires.segments.iter().map(|&it| engine.powered(it)).collect();
            written = written.and(file.fill(format.write(&wires.signal.shape, &bits)));
        }
        let wave = self.wave.map_or(Ok(()), |wave| wave.finish(engine));
        Ok(written.and(wave)?)
    }
}
