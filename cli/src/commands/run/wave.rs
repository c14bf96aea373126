//! Writing a waveform on a thread of its own, while the circuit runs on.

use std::io;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use relayc_runtime::engine::Changes;
use relayc_runtime::wave::Waveform;
use relayc_runtime::{Engine, Segment};

use crate::failure::Outcome;
use crate::output_file::OutputFile;
use crate::simulation::Recorder;

/// So many batches may wait, which lets the run go on while a block of an FST is compressed.
const BACKLOG: usize = 64;

type Wave = Waveform<OutputFile>;

pub struct WaveWriter {
    segments: Vec<Segment>,
    thread: Option<(SyncSender<Changes>, JoinHandle<io::Result<Wave>>)>,
}

impl WaveWriter {
    pub fn start(mut wave: Wave) -> io::Result<Self> {
        let (segments, (sender, batches)) = (wave.segments().to_vec(), mpsc::sync_channel(BACKLOG));
        let write = move || batches.iter().try_for_each(|it| wave.write(&it)).map(|()| wave);
        Ok(Self { segments, thread: Some((sender, thread::Builder::new().spawn(write)?)) })
    }

    pub fn finish(mut self, engine: &mut dyn Engine) -> io::Result<()> {
        self.send(engine.changes().take())?;
        self.join()?.map_or(Ok(()), |wave| wave.finish(engine.ticks())?.finish())
    }

    /// The thread ends early only at an error.
    fn send(&mut self, changes: Changes) -> io::Result<()> {
        match &self.thread {
            Some((sender, _)) if sender.send(changes).is_ok() => Ok(()),
            _ => self.join().map(drop),
        }
    }

    fn join(&mut self) -> io::Result<Option<Wave>> {
        let Some((sender, thread)) = self.thread.take() else { return Ok(None) };
        drop(sender);
        thread.join().expect("writing does not panic").map(Some)
    }
}

/// An unfinished file removes its draft, which must happen before the program ends.
impl Drop for WaveWriter {
    fn drop(&mut self) {
        _ = self.join();
    }
}

impl Recorder for WaveWriter {
    fn start(&self, engine: &mut dyn Engine) -> Vec<Segment> {
        engine.log(&self.segments);
        Vec::new()
    }

    fn record(&mut self, engine: &mut dyn Engine) -> Outcome {
        let changes = engine.changes();
        Ok(if changes.is_full() { self.send(changes.take()) } else { Ok(()) }?)
    }
}
