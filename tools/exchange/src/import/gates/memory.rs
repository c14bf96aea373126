//! Memories: an array of words on the leaves of decoders, which the engine can infer again.
//!
//! Each bit of a write port is a [`Storage`](super::Storage) with an address, so it is strobed and timed as a
//! flip-flop is. Each bit of a read port is a node that is timed as a gate is.

use super::{Load, Net};

pub struct Memory {
    pub name: Option<String>,
    /// The address of the first word.
    pub first: usize,
    pub width: usize,
    /// Word after word.
    pub initial: Vec<bool>,
}

/// One bit of the word that an address names.
#[derive(Clone)]
pub struct Access {
    pub memory: usize,
    pub bit: usize,
    /// Its low bits, which tell the words apart.
    pub address: Vec<Net>,
}

/// It is 0 while `enable` is, and where there is no word.
#[derive(Clone)]
pub struct Read {
    pub access: Access,
    pub enable: Net,
    /// The storage that writes this bit.
    pub writers: Vec<Net>,
}

/// A memory whose storage has been replaced.
pub struct Array {
    pub first: usize,
    pub words: Vec<Vec<Net>>,
    /// A later one wins.
    pub writes: Vec<(Access, Load)>,
}

impl Memory {
    /// What a read gives at the start, if the nets are as `is_high` says.
    pub(super) fn initially(&self, read: &Read, is_high: impl Fn(Net) -> bool) -> bool {
        let Access { bit, address, .. } = &read.access;
        let spells = |word: usize| {
            address.iter().enumerate().all(|(at, &net)| is_high(net) == (word >> at & 1 == 1))
        };
        let mut words = (self.first..).zip(self.initial.chunks(self.width));
        is_high(read.enable) && words.any(|(word, bits)| bits[*bit] && spells(word))
    }
}

impl Read {
    pub(super) fn inputs(&self) -> impl Iterator<Item = Net> {
        self.access.address.iter().chain(&self.writers).copied().chain([self.enable])
    }
}

impl Array {
    /// Those that must have relays.
    pub(super) fn nets(&self) -> impl Iterator<Item = Net> {
        let ports = self.writes.iter().flat_map(|(access, load)| {
            access.address.iter().copied().chain([load.active, load.value])
        });
        self.words.iter().flatten().copied().chain(ports)
    }
}
