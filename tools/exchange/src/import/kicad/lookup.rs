//! The nets and parts that a word of the parts file means.

use itertools::Itertools;
use relayc_compiler::Fault;
use rustc_hash::FxHashMap;

use super::design::Design;
use crate::kicad::parts_file::{Word, mistake};
use crate::kicad::patterns::matches;

pub struct Lookup {
    /// By each label, with its path and without, and by each pin, as `J1.3`.
    nets: Index,
    components: Index,
}

/// By the name in lower case: each name as it is written, and what has it.
struct Index(FxHashMap<String, Vec<(String, usize)>>);

impl Lookup {
    pub fn new(design: &Design) -> Self {
        let labels = design.nets.iter().enumerate().flat_map(|(net, it)| {
            it.labels.iter().flat_map(move |it| [(it.path(), net), (it.text.to_string(), net)])
        });
        let pins = design.components.iter().flat_map(|it| {
            it.pins.iter().map(move |pin| (format!("{}.{}", it.reference, pin.number), pin.net))
        });
        let references = design.components.iter().map(|it| it.reference.to_string());
        Self { nets: Index::new(labels.chain(pins)), components: Index::new(references.zip(0..)) }
    }

    pub fn nets(&self, word: &Word) -> Result<Vec<usize>, Fault> {
        self.nets.find(word, "the design has no net or pin of this name")
    }

    pub fn components(&self, word: &Word) -> Result<Vec<usize>, Fault> {
        self.components.find(word, "the design has no part of this name")
    }
}

impl Index {
    fn new(names: impl Iterator<Item = (String, usize)>) -> Self {
        Self(names.into_group_map_by_with_hasher(|it| it.0.to_lowercase(), Default::default()))
    }

    /// Letter case counts only where it tells two apart. The folder's file may name what is not here.
    fn find(&self, word: &Word, cause: &str) -> Result<Vec<usize>, Fault> {
        let lower = word.text.to_lowercase();
        let alike: Vec<_> = match self.0.get(&lower) {
            None if lower.contains('*') => {
                self.0.iter().filter(|it| matches(&lower, it.0)).flat_map(|it| it.1).collect()
            }
            found => found.into_iter().flatten().collect(),
        };
        let has_exact = alike.iter().any(|it| it.0 == word.text);
        let found = alike.into_iter().filter(|it| !has_exact || it.0 == word.text);
        let found = found.map(|it| it.1).sorted_unstable().dedup().collect_vec();
        if found.is_empty() && !word.is_shared {
            let names = self.0.values().flatten().map(|it| &it.0).sorted_unstable();
            return Err(mistake(word.place, cause)
                .help("name a part by its reference, a net by its label, and a pin as `J1.3`")
                .suggest(word.place, &word.text, names));
        }
        Ok(found)
    }
}
