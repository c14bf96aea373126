//! Which gate to decide next: the one that was last in a conflict ("variable move to front").

use relayc_runtime::logic::Term;

pub(super) struct Order {
    /// The last comes first. A gate that moves leaves its old entry behind.
    queue: Vec<usize>,
    /// For each gate, how long the queue was once it had joined.
    ends: Vec<usize>,
    /// For each gate, when it last moved.
    stamps: Vec<u64>,
    clock: u64,
    /// No gate from here on is free.
    cursor: usize,
    compact_length: usize,
}

impl Order {
    pub fn new(gates: usize) -> Self {
        let (ends, stamps) = (vec![0; gates], vec![0; gates]);
        Self { queue: Vec::new(), ends, stamps, clock: 0, cursor: 0, compact_length: 0 }
    }

    /// Variables are enough, since all gates follow from them. Others join through conflicts.
    pub fn restrict(&mut self, variables: &[Term]) {
        self.queue.drain(..).for_each(|gate| self.ends[gate] = 0);
        self.queue.extend(variables.iter().map(|it| it.index()));
        self.queue.sort_by_key(|&gate| self.stamps[gate]);
        self.number();
    }

    /// The gates are all assigned. They keep their order among themselves.
    pub fn move_to_front(&mut self, gates: &mut [usize]) {
        gates.sort_unstable_by_key(|&gate| self.stamps[gate]);
        for &mut gate in gates {
            self.clock += 1;
            self.queue.push(gate);
            (self.stamps[gate], self.ends[gate]) = (self.clock, self.queue.len());
        }
    }

    pub fn first(&mut self, is_free: impl Fn(usize) -> bool) -> Option<usize> {
        self.cursor = self.queue[..self.cursor].iter().rposition(|&gate| is_free(gate))? + 1;
        Some(self.queue[self.cursor - 1])
    }

    pub fn free(&mut self, gate: usize) {
        self.cursor = self.cursor.max(self.ends[gate]);
    }

    /// Every gate is free.
    pub fn rewind(&mut self) {
        self.cursor = self.queue.len();
    }

    /// Drops the old entries, once they are many.
    pub fn compact(&mut self) {
        if self.queue.len() > 2 * self.compact_length {
            let mut ends = 1..;
            self.queue.retain(|&gate| ends.next() == Some(self.ends[gate]));
            self.number();
        }
    }

    fn number(&mut self) {
        (1..).zip(&self.queue).for_each(|(end, &gate)| self.ends[gate] = end);
        self.compact_length = self.queue.len();
        self.rewind();
    }
}
