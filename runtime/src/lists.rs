//! Many short lists in one allocation.

use std::ops::{Index, Range};

/// A list of items for each key from 0 up.
#[derive(Clone, Debug)]
pub struct Lists<Item> {
    starts: Vec<u32>,
    items: Vec<Item>,
}

impl<Item: Copy> Lists<Item> {
    /// Sorts `entries` by their keys, all below `keys`, keeping the order within each list.
    pub fn new(keys: usize, entries: impl Iterator<Item = (usize, Item)> + Clone) -> Self {
        let mut starts = vec![0u32; keys + 2];
        entries.clone().for_each(|(key, _)| starts[key + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let filler = entries.clone().next();
        let mut items = filler.map_or(Vec::new(), |(_, it)| vec![it; starts[keys + 1] as usize]);
        entries.for_each(|(key, item)| {
            items[starts[key + 1] as usize] = item;
            starts[key + 1] += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    pub fn keys(&self) -> Range<usize> {
        0..self.starts.len() - 1
    }
}

impl<Item> Index<usize> for Lists<Item> {
    type Output = [Item];

    fn index(&self, key: usize) -> &[Item] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}
