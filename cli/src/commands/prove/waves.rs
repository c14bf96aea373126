//! A waveform for each run that `prove` shows.

use std::path::PathBuf;

use clap::ValueHint;
use relayc_runtime::wave::{Selection, WaveFormat, Waveform};
use relayc_runtime::{Engine, Netlist};
use relayc_verify::safety::Stimulus;

use super::report::Judgement;
use crate::disk::{self, Disk};
use crate::failure::Outcome;
use crate::output_file::OutputFile;

#[derive(clap::Args)]
pub struct WaveOptions {
    /// Write the waveform of each run that is shown: .vcd or .fst. The second is OUT-2, and so on
    #[arg(long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    wave: Option<PathBuf>,
}

pub struct Waves<'a> {
    disk: &'a Disk,
    target: Option<(PathBuf, WaveFormat)>,
    /// It is started at once, so that a wrong path costs no time.
    first: Option<OutputFile>,
    written: usize,
}

impl WaveOptions {
    pub fn start<'a>(&self, disk: &'a Disk) -> Outcome<Waves<'a>> {
        let format =
            self.wave.as_ref().map(|it| disk::form_of(it, &disk::WAVE_FORMS)).transpose()?;
        let first = self.wave.as_ref().map(|it| disk.create(it)).transpose()?;
        Ok(Waves { disk, target: self.wave.clone().zip(format), first, written: 0 })
    }
}

impl Waves<'_> {
    /// Of a run from power-on, on an engine whose ticks have so many `steps`.
    pub fn of_run(
        &mut self,
        judgement: &mut Judgement,
        netlist: &Netlist,
        stimulus: &Stimulus,
        start: impl FnOnce() -> Box<dyn Engine>,
        steps: u64,
    ) -> Outcome {
        self.write(judgement, netlist, start, |engine, wave| {
            let mut written = Ok(());
            wave.show_steps(steps);
            stimulus.replay(netlist, engine, |engine| {
                if written.is_ok() {
                    written = wave.write(&engine.changes().take());
                }
            });
            Ok(written?)
        })
    }

    /// If waveforms are wanted, lets `run` write one, and names its file in `judgement`.
    pub fn write(
        &mut self,
        judgement: &mut Judgement,
        netlist: &Netlist,
        start: impl FnOnce() -> Box<dyn Engine>,
        run: impl FnOnce(&mut dyn Engine, &mut Waveform<OutputFile>) -> Outcome,
    ) -> Outcome {
        let Some((mut path, format)) = self.target.clone() else { return Ok(()) };
        self.written += 1;
        if self.written > 1 {
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{}.", self.written));
            name.push(path.extension().unwrap_or_default());
            path.set_file_name(name);
        }
        let file = self.first.take().map_or_else(|| self.disk.create(&path), Ok)?;
        let mut wave = Waveform::new(file, format, netlist, &Selection::default())?;
        let mut engine = start();
        engine.log(wave.segments());
        run(engine.as_mut(), &mut wave)?;
        wave.finish(engine.ticks())?.finish()?;
        judgement.details.insert_str(0, &format!("  its waveform is in {}\n", path.display()));
        judgement.fields["wave"] = path.to_string_lossy().into();
        Ok(())
    }
}
