//! Finding grids: arrays whose words are picked by a row relay and a column relay together.
//!
//! Relays that only the leaves of one decoder feed are its *lines*, and at most one of them is on.
//! If a word has contacts of one line of each of some decoders, and does the same whenever any of
//! those is off, then they act as one coil. That is on in one word at most: the one whose address
//! is the numbers of the lines that are on. So a grid is an array on a bus that carries those
//! numbers, with a highest bit that is set while some decoder has no line on.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::decoders::{FEWEST_WORDS, Wiring};
use super::lone::LoneWord;
use super::words::{Array, End, Parts, Shape, Tracer, Word, shared_from};
use crate::{Circuit, Segment};

/// The coils of their buses are added to the `rest` of the circuit.
pub fn grids(wiring: &Wiring, rest: &mut Circuit) -> Vec<Array> {
    let decoders = wiring.lines();
    let Some(fewest) = decoders.iter().map(Vec::len).min().filter(|_| decoders.len() > 1) else {
        return Vec::new();
    };
    let mut tracer = Tracer::new(wiring);
    for (decoder, lines) in decoders.iter().enumerate() {
        tracer.lines.extend(lines.iter().zip(0..).map(|(&line, number)| (line, (decoder, number))));
    }
    let mut alike = IndexMap::<Shape, Vec<Word>, FxBuildHasher>::default();
    for lines in &decoders {
        let shared_from = shared_from(FEWEST_WORDS.max(lines.len() * fewest));
        let moved = lines.iter().flat_map(|line| &wiring.moved[line.index()]);
        let ends = moved.filter_map(|&part| wiring.contact(part)).flat_map(|it| [it.a, it.b]);
        let ends = ends.filter(|&end| end != Segment::POWER && wiring.parts_at(end) < shared_from);
        let words = ends.filter_map(|end| tracer.trace(end, shared_from));
        words.for_each(|(shape, word)| alike.entry(shape).or_default().push(word));
    }
    let grids =
        alike.into_iter().filter_map(|(Shape { mut parts, decoders: used, .. }, mut words)| {
            if words.len() < FEWEST_WORDS || !needs_all(&parts, used.len())? {
                return None;
            }
            let lines = used.into_iter().map(|decoder| decoders[decoder].clone()).collect_vec();
            for word in &mut words {
                let numbers = lines.iter().zip(&word.values);
                word.address =
                    numbers.rfold(0, |high, (lines, &it)| high << width(lines) | it as usize);
            }
            for contact in
                parts.contacts.iter_mut().filter(|it| matches!(it.coil, End::Addressed(_)))
            {
                contact.coil = End::Addressed(0);
            }
            let bus =
                (0..=lines.iter().map(|it| width(it)).sum()).map(|_| rest.add_coil()).collect();
            Array { parts, buses: [bus].into_iter().collect(), lines, words }.sorted()
        });
    grids.collect()
}

/// How many bits number these lines.
pub fn width(lines: &[Segment]) -> usize {
    lines.len().next_power_of_two().ilog2() as usize
}

/// Whether, with any one of its lines off, a word does as it does with all of them off.
fn needs_all(parts: &Parts, lines: usize) -> Option<bool> {
    let (mut word, lines) = (LoneWord::new(parts), (0..lines).map(End::Addressed).collect_vec());
    let ends = [&word.coils[..], &word.shared].concat();
    let with_none = word.next(&lines, &[], &ends)?;
    Some(lines.chunks(1).all(|line| {
        let next = word.next(line, &[], &ends);
        next.is_some_and(|next| next.iter().zip(&with_none).all(|(&a, &b)| word.are_equal(a, b)))
    }))
}
