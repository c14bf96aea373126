//! The memory of a window, placed so that no vector straddles two lines of the cache.

use std::ops::{Deref, DerefMut};

/// In words.
const ALIGNMENT: usize = 4;

pub struct Signals {
    words: Vec<u64>,
    start: usize,
}

impl Signals {
    /// So many words, of which the first are given and the rest are zero.
    pub fn new(first: &[u64], length: usize) -> Self {
        let mut words = vec![0; length + ALIGNMENT];
        let start = (words.as_ptr().addr() / size_of::<u64>()).wrapping_neg() % ALIGNMENT;
        words.truncate(start + length);
        words[start..][..first.len()].copy_from_slice(first);
        Self { words, start }
    }
}

impl Clone for Signals {
    fn clone(&self) -> Self {
        Self::new(self, self.len())
    }
}

impl Deref for Signals {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        &self.words[self.start..]
    }
}

impl DerefMut for Signals {
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.words[self.start..]
    }
}
