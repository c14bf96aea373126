//! Memory that starts a line of the cache, so that no vector straddles two.

use std::ops::{Deref, DerefMut};

/// In bytes.
pub const LINE: usize = 64;

pub struct Aligned<T> {
    items: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Aligned<T> {
    /// So many items, of which the first are given and the rest are zero.
    pub fn new(first: &[T], length: usize) -> Self {
        let mut items = vec![T::default(); length + LINE / size_of::<T>()];
        let start = items.as_ptr().addr().wrapping_neg() % LINE / size_of::<T>();
        items.truncate(start + length);
        items[start..][..first.len()].copy_from_slice(first);
        Self { items, start }
    }
}

impl<T: Copy + Default> Clone for Aligned<T> {
    fn clone(&self) -> Self {
        Self::new(self, self.len())
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[self.start..]
    }
}
