//! Putting an image into an array, whose last dimension is the word.

use relayc_runtime::Place;

use super::{Image, Run, Unit};
use crate::{Diagnostic, Fault, plural};

impl Image {
    /// The bits that are 1 when wires of this shape hold the image. `used_at` puts it there.
    pub fn ones_in(&self, shape: &[u32], used_at: Place) -> Result<Vec<u32>, Fault> {
        let is_bits = self.length() > 1 && self.runs.iter().all(|run| run.value.fits(1));
        let (words, width) = match *shape {
            [bits] if is_bits && self.unit != Unit::Byte => (bits, 1),
            _ => words_and_width(shape),
        };
        let pieces = if self.unit == Unit::Byte { width.div_ceil(8).max(1) } else { 1 };
        let array = format!("this takes {} of {}", plural(words, "word"), plural(width, "bit"));
        self.check(words, width, pieces).map_err(|fault| fault.label(used_at, array))?;
        let mut ones = Vec::new();
        for (address, value) in (0..).zip(self.words()) {
            let start = address / pieces * width + address % pieces * 8;
            let set = (0..value.bit_length() as u32).filter(|&bit| value.bit(bit.into()));
            ones.extend(set.map(|bit| start + bit));
        }
        Ok(ones)
    }

    /// A word of the array takes so many `pieces` of the image.
    fn check(&self, words: u32, width: u32, pieces: u32) -> Result<(), Fault> {
        if let Unit::Assembled { bits, statement_bits } = self.unit
            && bits < width
            && statement_bits.is_multiple_of(width)
        {
            return Err(self.narrow_addresses(bits, width));
        }
        for run in &self.runs {
            // Of a word's bytes, only the last can be too wide.
            let last_piece = run.addresses.start / pieces * pieces + (pieces - 1);
            if run.addresses.contains(&last_piece) && !run.value.fits(width - (pieces - 1) * 8) {
                return Err(self.too_wide(run, last_piece / pieces, width, pieces));
            }
            if run.addresses.end.div_ceil(pieces) > words {
                return Err(self.too_long(run, words, pieces));
            }
        }
        Ok(())
    }

    fn too_wide(&self, run: &Run, word: u32, width: u32, pieces: u32) -> Fault {
        let needed = run.value.bit_length() + u64::from(pieces - 1) * 8;
        let message =
            format!("word {word} of `{}` does not fit in {}", self.name, plural(width, "bit"));
        let error =
            Diagnostic::error("word_too_wide", message).help("mend the word, or widen the array");
        pointed(error, run, word * pieces, format!("this needs {}", plural(needed, "bit")))
    }

    fn too_long(&self, run: &Run, words: u32, pieces: u32) -> Fault {
        let length = plural(self.length().div_ceil(pieces), "word");
        let message = format!("`{}` has {length}, and there is room for {words}", self.name);
        let error = Diagnostic::error("image_too_long", message)
            .help("shorten the image, or give the array more rows");
        let first = run.addresses.start.max(words * pieces);
        pointed(error, run, first, format!("this is at address {:#x}", first / pieces))
    }

    fn narrow_addresses(&self, bits: u32, width: u32) -> Fault {
        let message =
            format!("`{}` is assembled into words of {bits} bits, not of {width}", self.name);
        Diagnostic::error("word_size", message)
            .note("each instruction would be split over several words")
            .help(format!("add `#bankdef program {{ bits = {width}, outp = 0 }}` to the rules"))
    }
}

/// A bus is one word.
pub(super) fn words_and_width(shape: &[u32]) -> (u32, u32) {
    shape.split_last().map_or((1, 1), |(&width, rows)| (rows.iter().product(), width))
}

/// Raw bytes have no lines, so there the `offset` is given.
fn pointed(error: Fault, run: &Run, offset: u32, message: String) -> Fault {
    match run.place {
        Place::NOWHERE => error.note(format!("at byte {offset} of the file: {message}")),
        place => error.label(place, message),
    }
}
