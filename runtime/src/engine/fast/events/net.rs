//! The nodes, and how a change spreads through them in one step.
//!
//! Whether a node changes, and how many readers it has, is as good as random, so a branch on either
//! would cost more than the work. The loops here write their result anyway, and move the end of
//! the list only as far as it counts.

use std::ops::Range;
use std::sync::Arc;

use super::special::Special;

/// A node's marks.
pub const COIL: u8 = 1;
pub const WATCHED: u8 = 2;
pub const SPECIAL: u8 = 4;
/// It was touched from outside since the last step, and that left it turned over.
const TOUCHED: u8 = 8;
const TURNED: u8 = 16;

pub const NO_HUB: u32 = u32::MAX;

/// In a node's state: it is among its hub's listeners, or has no hub.
const LISTENS: u32 = 1 << 31;

/// Edges are copied so many at a time, whether or not there are as many.
const CHUNK: usize = 8;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Node {
    /// Its value for each state. The upper half applies while the hub is on.
    pub table: u64,
    /// The sum of the weights of the inputs that are on.
    pub state: u32,
    /// The node that it listens to only while that matters.
    pub hub: u32,
    /// Above that of every node that it reads within the step. Variables have the highest.
    pub level: u32,
    /// Its edges, with those of listeners last. The entry before them tells where those start.
    /// A special node has none: it keeps its number here, and the state that its lines show.
    pub edges: [u32; 2],
    /// For a special node, whether it is queued.
    pub value: u8,
    /// What its readers know of it, or are about to be told.
    pub shown: u8,
    pub marks: u8,
}

/// A reader, and in the low six bits what happens to its state when the node read turns on.
#[derive(Clone, Copy, Default)]
pub struct Edge(u32);

impl Edge {
    pub const MOST_NODES: usize = 1 << 26;
    /// The weight of an input that only wakes its reader.
    pub const NO_WEIGHT: u32 = 30;
    /// Takes a listener off its hub's list.
    const DISMISSAL: u32 = LISTENS.ilog2();
    const SUBTRACT: u32 = 32;
    const STEPS: [u32; 64] = {
        let (mut steps, mut weight) = ([0; 64], 0);
        while weight < 32 {
            steps[weight] = if weight == Self::NO_WEIGHT as usize { 0 } else { 1u32 << weight };
            steps[weight + 32] = steps[weight].wrapping_neg();
            weight += 1;
        }
        steps
    };

    /// Adds, or subtracts, two to the power of `weight`.
    pub fn new(reader: u32, weight: u32, subtract: bool) -> Self {
        Self(reader << 6 | weight | (u32::from(subtract) * Self::SUBTRACT))
    }

    pub fn reader(self) -> usize {
        (self.0 >> 6) as usize
    }
}

#[derive(Clone)]
pub struct Net {
    pub nodes: Vec<Node>,
    edges: Vec<Edge>,
    specials: Arc<[Special]>,
    /// For each level, the stretch of `queued` that holds the nodes that may have changed.
    queues: Vec<[u32; 2]>,
    queued: Vec<u32>,
    /// The edges that are about to be followed.
    news: Vec<Edge>,
    /// The outputs that changed in the last step, and whose readers have yet to be told.
    changed: Vec<u32>,
    changed_count: usize,
    touched: Vec<u32>,
    inputs: Range<usize>,
    is_new: bool,
}

impl Net {
    /// `links` lead from nodes to their readers. The states are as if every node were off.
    pub fn new(
        mut nodes: Vec<Node>,
        links: Vec<(u32, Edge)>,
        specials: Vec<Special>,
        inputs: Range<usize>,
    ) -> Self {
        let top_level = nodes.iter().map(|node| node.level as usize).max().unwrap_or(0);
        // A node is queued at most once for each input, once for its hub and once from outside.
        let mut sizes = vec![1; top_level + 1];
        let driven = specials.iter().flat_map(Special::driven).map(|node| node as usize);
        let told = links.iter().map(|(_, edge)| edge.reader()).chain(driven);
        told.for_each(|node| sizes[nodes[node].level as usize] += 1);
        nodes
            .iter()
            .for_each(|node| sizes[node.level as usize] += 1 + u32::from(node.hub != NO_HUB));
        let mut room = 0;
        let queues = sizes.into_iter().map(|size| {
            room += size;
            [room - size; 2]
        });
        let edges = lay_out_edges(&mut nodes, links);
        Self {
            queues: queues.collect(),
            queued: vec![0; room as usize],
            news: vec![Edge(0); edges.len() + nodes.len() + specials.len()],
            specials: specials.into(),
            changed: vec![0; inputs.end + 1],
            changed_count: 0,
            touched: Vec::new(),
            is_new: true,
            inputs,
            nodes,
            edges,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.changed_count == 0 && self.touched.is_empty() && !self.is_new
    }

    /// The nodes that have to be woken when a stored number changes.
    pub fn reads(&self) -> Vec<u32> {
        let is_read = |node: &Node| {
            node.marks & SPECIAL != 0
                && matches!(self.specials[node.edges[0] as usize], Special::Read { .. })
        };
        (0..).zip(&self.nodes).filter_map(|(index, node)| is_read(node).then_some(index)).collect()
    }

    pub fn changed(&self) -> &[u32] {
        &self.changed[..self.changed_count]
    }

    /// Turns a variable over, between two steps.
    #[inline]
    pub fn turn(&mut self, variable: usize) {
        let node = &mut self.nodes[variable];
        if node.marks & TOUCHED == 0 {
            self.touched.push(variable as u32);
        }
        (node.value, node.shown) = (node.value ^ 1, node.value ^ 1);
        node.marks = (node.marks | TOUCHED) ^ TURNED;
    }

    /// Gives the marks of the outputs that changed, and by how many the coils that are on grew.
    #[inline(always)]
    pub fn step(&mut self, numbers: &[u64], woken: &[u32]) -> (u8, isize) {
        let Self { nodes, edges, specials, queues, queued, news, changed, touched, inputs, .. } =
            self;
        let (top_level, changed) = (queues.len() - 1, &mut changed[..]);
        let group_shift = (top_level / 64 + 1).next_power_of_two().ilog2();
        let mut wave =
            Wave { nodes, edges, queues, queued, news, news_count: 0, group_shift, busy: 0 };
        for &index in &changed[..self.changed_count] {
            // One that was turned back has nothing to tell.
            match wave.nodes[index as usize].marks & TURNED {
                0 => wave.gather(index as usize, 1),
                _ => wave.nodes[index as usize].marks ^= TURNED,
            }
        }
        while let Some(index) = touched.pop() {
            let marks = &mut wave.nodes[index as usize].marks;
            let is_turned = u8::from(*marks & TURNED != 0);
            *marks &= !(TOUCHED | TURNED);
            wave.gather(index as usize, is_turned);
            if (index as usize) < inputs.start && !self.is_new {
                wave.add(Edge::new(index, Edge::NO_WEIGHT, false));
            }
        }
        if std::mem::take(&mut self.is_new) {
            let all = (0..inputs.start).chain(inputs.end..wave.nodes.len() - 1);
            all.for_each(|node| wave.add(Edge::new(node as u32, Edge::NO_WEIGHT, false)));
        }
        woken.iter().for_each(|&node| wave.add(Edge::new(node, Edge::NO_WEIGHT, false)));
        wave.spread(specials, numbers, top_level);

        let [start, end] = queues[top_level];
        queues[top_level][1] = start;
        let (mut count, mut marks, mut growth) = (0, 0, 0);
        for &index in &queued[start as usize..end as usize] {
            let node = &mut nodes[index as usize];
            let turned = std::mem::replace(&mut node.shown, node.value) ^ node.value;
            changed[count] = index;
            count += usize::from(turned);
            marks |= node.marks & turned.wrapping_neg();
            growth += isize::from(turned & node.marks & COIL) * (2 * isize::from(node.value) - 1);
        }
        self.changed_count = count;
        (marks, growth)
    }
}

/// One step in progress. Its slices stay in registers, as the fields of a [`Net`] would not.
struct Wave<'a> {
    nodes: &'a mut [Node],
    edges: &'a mut [Edge],
    queues: &'a mut [[u32; 2]],
    queued: &'a mut [u32],
    news: &'a mut [Edge],
    news_count: usize,
    /// A group holds two to the power of this many levels.
    group_shift: u32,
    /// A bit for each group of levels in which some node is queued.
    busy: u64,
}

impl Wave<'_> {
    #[inline(always)]
    fn spread(&mut self, specials: &[Special], numbers: &[u64], top_level: usize) {
        let mut level = 0;
        loop {
            self.follow_news();
            while level < top_level {
                let ahead = self.busy >> (level >> self.group_shift);
                level = level.max(
                    ((level >> self.group_shift) + ahead.trailing_zeros() as usize)
                        << self.group_shift,
                );
                if self.queues.get(level).is_none_or(|[start, end]| start != end) {
                    break;
                }
                level += 1;
            }
            if level >= top_level {
                return;
            }
            let [start, end] = self.queues[level];
            self.queues[level][1] = start;
            for entry in start..end {
                let index = self.queued[entry as usize] as usize;
                let node = &mut self.nodes[index];
                if node.marks & SPECIAL != 0 {
                    self.run_special(specials, numbers, index);
                } else {
                    let turned = std::mem::replace(&mut node.shown, node.value) ^ node.value;
                    self.gather(index, turned);
                }
            }
            level += 1;
        }
    }

    /// Adds a node's edges to the news, if it has `turned` over.
    #[inline(always)]
    fn gather(&mut self, index: usize, turned: u8) {
        let node = &mut self.nodes[index];
        let [first, end] = node.edges;
        let count = (end - first) as usize * usize::from(turned);
        node.edges[1] =
            std::hint::select_unpredictable(turned != 0, self.edges[first as usize - 1].0, end);
        let (sign, mut copied) = (u32::from(node.shown ^ 1) * Edge::SUBTRACT, 0);
        loop {
            let chunk: [Edge; CHUNK] =
                self.edges[first as usize + copied..][..CHUNK].try_into().unwrap();
            self.news[self.news_count + copied..][..CHUNK]
                .copy_from_slice(&chunk.map(|edge| Edge(edge.0 ^ sign)));
            copied += CHUNK;
            if copied >= count {
                break;
            }
        }
        self.news_count += count;
    }

    #[inline(always)]
    fn add(&mut self, edge: Edge) {
        self.news[self.news_count] = edge;
        self.news_count += 1;
    }

    /// Works each reader out, and queues it if it turns over.
    #[inline(always)]
    fn follow_news(&mut self) {
        for &edge in &self.news[..std::mem::take(&mut self.news_count)] {
            let index = edge.reader();
            let Node { table, state, hub, level, value: before, .. } = self.nodes[index];
            let state = state.wrapping_add(Edge::STEPS[edge.0 as usize & 63]);
            let (rows, hub) = (table >> (state & !LISTENS).min(63), &mut self.nodes[hub as usize]);
            let value = (rows >> (32 * hub.shown)) as u8 & 1;
            let joins = (rows ^ rows >> 32) as u32 & !state >> LISTENS.ilog2();
            self.edges[hub.edges[1] as usize] = Edge::new(index as u32, Edge::DISMISSAL, false);
            hub.edges[1] += joins;

            let (node, turned) = (&mut self.nodes[index], before ^ value);
            (node.state, node.value) = (state | (joins * LISTENS), value);
            let end = &mut self.queues[level as usize][1];
            self.queued[*end as usize] = index as u32;
            *end += u32::from(turned);
            self.busy |= u64::from(turned) << (level >> self.group_shift);
        }
    }

    #[inline(always)]
    fn run_special(&mut self, specials: &[Special], numbers: &[u64], index: usize) {
        let node = &mut self.nodes[index];
        node.value = 0;
        match &specials[node.edges[0] as usize] {
            Special::Decoder(lines) => {
                let new = node.state & !LISTENS;
                let old = std::mem::replace(&mut node.edges[1], new);
                for (line, subtract) in [(lines[old as usize], true), (lines[new as usize], false)]
                {
                    if old != new && line != Special::NO_LINE {
                        self.add(Edge::new(line, 0, subtract));
                    }
                }
            }
            Special::Tangle(flooder) => {
                flooder.flood(self.nodes).for_each(|(member, on)| self.drive(member, on));
            }
            Special::Read { base, bits } => {
                let number = numbers[base + (node.state & !LISTENS) as usize];
                bits.iter().for_each(|&(node, bit)| self.drive(node, number >> bit & 1 == 1));
            }
        }
    }

    /// Gives a value to a node that copies its one input.
    #[inline(always)]
    fn drive(&mut self, node: u32, on: bool) {
        self.news[self.news_count] = Edge::new(node, 0, !on);
        self.news_count += usize::from(self.nodes[node as usize].value != u8::from(on));
    }
}

/// Gives each node room for its readers, its listeners and one more. Adds a last node, as the hub
/// of those that have none.
fn lay_out_edges(nodes: &mut Vec<Node>, links: Vec<(u32, Edge)>) -> Vec<Edge> {
    let no_hub = nodes.len() as u32;
    nodes.reserve_exact(1);
    nodes.push(Node { hub: NO_HUB, edges: [1, 0], ..Node::default() });
    links.iter().for_each(|&(node, _)| nodes[node as usize].edges[1] += 1);
    for node in 0..nodes.len() {
        match nodes[node].hub {
            NO_HUB => (nodes[node].hub, nodes[node].state) = (no_hub, nodes[node].state | LISTENS),
            hub => nodes[hub as usize].edges[0] += 1,
        }
    }
    let mut room = 0;
    for node in nodes.iter_mut().filter(|node| node.marks & SPECIAL == 0) {
        let [listeners, readers] = std::mem::replace(&mut node.edges, [room + 1; 2]);
        room += 1 + readers + listeners + u32::from(listeners > 0);
    }
    let mut edges = vec![Edge(0); room as usize + CHUNK];
    for (node, edge) in links {
        let end = &mut nodes[node as usize].edges[1];
        edges[*end as usize] = edge;
        *end += 1;
    }
    for node in nodes.iter().filter(|node| node.marks & SPECIAL == 0) {
        edges[node.edges[0] as usize - 1] = Edge(node.edges[1]);
    }
    edges
}
