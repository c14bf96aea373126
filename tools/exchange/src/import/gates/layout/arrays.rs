//! The contacts of memories.
//!
//! The strobe's wire is the root of a decoder, whose leaves are a relay for each word.
//! That relay is on when the strobe is, and turns the word's cells from holding themselves to the
//! data. Each bit of a read port is one relay, which the addressed cell feeds through a diode.
//!
//! ```text
//! strobe ─ decoder ─ select        cell ─┬─  select ─ data
//!                                        └─ !select ─ cell ─ supply
//! enable ─ decoder ─ cell ─▷ read
//! ```

use itertools::Itertools;
use relayc_runtime::{TooLarge, Wire};

use super::Layout;
use crate::import::gates::memory::{Array, Read};
use crate::import::gates::{Design, Gate, Net};

/// The engine keeps a word in one number, so a wider one is cut into slices with decoders of their own.
const WIDEST_SLICE: usize = 64;

impl Layout {
    /// Leaves out the reads that have no `readers`.
    pub(super) fn arrays(&mut self, design: &Design, readers: &[u32]) -> Result<(), TooLarge> {
        let reads = design.reads().filter(|(net, _)| readers[net.node()] > 0);
        let ports = reads.into_group_map_by(|(_, Read { access, enable, .. })| {
            (access.memory, access.bit / WIDEST_SLICE, &access.address, *enable)
        });
        for ((memory, _, address, enable), bits) in ports.into_iter().sorted_by_key(|it| it.0) {
            let (array, root) = (&design.arrays[memory], self.showing(enable)?);
            for (word, leaf) in self.decoder(array, root, address)? {
                for (net, read) in &bits {
                    let (one, data) = (self.chip.wire()?, self.wire(*net)?);
                    self.contact(leaf, one, array.words[word][read.access.bit])?;
                    self.chip.diode(one, data, self.place);
                }
            }
        }
        design.arrays.iter().try_for_each(|array| self.cells(array))
    }

    fn cells(&mut self, array: &Array) -> Result<(), TooLarge> {
        // For each cell, where its chain of changeovers goes on while no later port selects it.
        let mut ends = Vec::new();
        for word in &array.words {
            ends.push(word.iter().map(|&cell| self.wire(cell)).collect::<Result<Vec<_>, _>>()?);
        }
        let lanes =
            array.writes.iter().rev().chunk_by(|(access, load)| {
                (access.bit / WIDEST_SLICE, &access.address, load.active)
            });
        for ((_, address, strobe), lane) in &lanes {
            let bits = lane.map(|(access, load)| Ok((access.bit, self.showing(load.value)?)));
            let bits: Vec<_> = bits.collect::<Result<_, TooLarge>>()?;
            // A wire of its own, as with a constant address it is a word's relay.
            let root = self.chip.wire()?;
            self.diode(strobe, root)?;
            for (word, select) in self.decoder(array, root, address)? {
                for &(bit, data) in &bits {
                    let onwards = self.chip.wire()?;
                    let end = std::mem::replace(&mut ends[word][bit], onwards);
                    self.chip.contact(data, end, select, false, self.place);
                    self.chip.contact(onwards, end, select, true, self.place);
                }
            }
        }
        let mut cells = array.words.iter().flatten().zip(ends.into_iter().flatten());
        cells.try_for_each(|(&cell, end)| self.contact(Wire::POWER, end, cell))
    }

    /// A tree of changeovers. Gives each word that the address can name, with its leaf.
    fn decoder(
        &mut self,
        array: &Array,
        root: Wire,
        address: &[Net],
    ) -> Result<Vec<(usize, Wire)>, TooLarge> {
        let mut branches = vec![((0..array.words.len()).collect_vec(), root)];
        for (at, &net) in address.iter().enumerate().rev() {
            for (words, from) in std::mem::take(&mut branches) {
                let halves = words.into_iter().chunk_by(|word| (array.first + word) >> at & 1 == 0);
                for (is_low, half) in &halves {
                    match net.inverted_if(is_low) {
                        Net::ZERO => {}
                        Net::ONE => branches.push((half.collect(), from)),
                        closing => {
                            let to = self.chip.wire()?;
                            self.contact(from, to, closing)?;
                            branches.push((half.collect(), to));
                        }
                    }
                }
            }
        }
        Ok(branches.into_iter().map(|(words, leaf)| (words[0], leaf)).collect())
    }

    /// A wire that is powered while contacts take `net` for 1.
    fn showing(&mut self, net: Net) -> Result<Wire, TooLarge> {
        let wire = self.chip.wire()?;
        self.gate(&Gate::buffer(net), wire)?;
        Ok(wire)
    }
}
