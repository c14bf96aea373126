//! A circuit's memories: finding them, reading their words, and the images that could fill them.

use std::path::Path;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use relayc_compiler::Files;
use relayc_compiler::value::Integer;
use relayc_runtime::{Engine, Netlist, Place, SignalKind, indexed_name};
use relayc_simulation::Wires;

use super::front::hexadecimal;
use super::protocol::Words;

const MOST_MEMORIES: usize = 64;
const WORDS_A_PAGE: usize = 256;
const MOST_IMAGES: usize = 200;
const IMAGE_ENDINGS: [&str; 8] = ["asm", "hex", "hack", "bin", "bytes", "ihex", "ihx", "logisim"];

/// The arrays of relays that are no port and no display, and not within one further out.
pub fn find(netlist: &std::sync::Arc<Netlist>) -> Vec<Wires> {
    let (circuit, mut memories) = (netlist.circuit(), Vec::new());
    let mut taken = FixedBitSet::with_capacity(circuit.segment_count as usize);
    for instance in netlist.top().descendants() {
        for (name, member, signal) in instance.chip.signals() {
            let is_array = signal.shape.len() > 1 && signal.shape.iter().all(|&length| length > 0);
            let is_own =
                matches!(signal.kind, SignalKind::Relay | SignalKind::Wire | SignalKind::Alias);
            let mut segments = signal.wires.iter().map(|wire| netlist.segment(instance.wire(wire)));
            let is_free_coil = |it| circuit.coils.binary_search(&it).is_ok() && !taken[it.index()];
            if !is_array || !is_own || !segments.all(is_free_coil) {
                continue;
            }
            let (mut signal, path) =
                (signal.clone(), instance.path_to(&indexed_name(&name, &member.indices)));
            signal.wires = signal.wires.shifted(instance.offset.wires);
            let memory = Wires::new(netlist, &path, signal, Place::NOWHERE);
            taken.extend(memory.segments.iter().map(|it| it.index()));
            memories.extend((word_width(&memory) <= super::WIDEST_VALUE).then_some(memory));
            if memories.len() == MOST_MEMORIES {
                return memories;
            }
        }
    }
    memories
}

pub fn word_width(memory: &Wires) -> usize {
    memory.signal.shape.last().map_or(1, |&width| width as usize)
}

/// The page of one of `memories` that has the word at `address`.
pub fn words(
    memories: &[Wires],
    (memory, address): (usize, usize),
    engine: &mut dyn Engine,
) -> Option<Words> {
    let all = memories.get(memory)?.segments.chunks(word_width(&memories[memory]));
    let first = address.min(all.len() - 1) / WORDS_A_PAGE * WORDS_A_PAGE;
    let values = all.skip(first).take(WORDS_A_PAGE).map(|word| {
        hexadecimal(&Integer::from_words(word.chunks(64).map(|bits| engine.word(bits))))
    });
    Some(Words { memory, first, values: values.collect() })
}

/// Those in and below the folder of `circuit`.
pub fn images(files: &dyn Files, circuit: &Path) -> Vec<String> {
    let found = IMAGE_ENDINGS.iter().flat_map(|it| files.below(&circuit.with_file_name(""), it));
    found
        .filter_map(|path| path.to_str().map(str::to_owned))
        .sorted_unstable()
        .take(MOST_IMAGES)
        .collect()
}
