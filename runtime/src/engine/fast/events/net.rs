//! The nodes, and how a change spreads through them in one tick.
//!
//! Whether a node changes is as good as random, so a branch on it would cost more than the work.
//! The loops here write their result anyway, and move the end of the list only if it counts.

use std::sync::Arc;

use super::tangle::Flooder;

/// A node's marks.
pub const COIL: u8 = 1;
pub const WATCHED: u8 = 2;
pub const TANGLE: u8 = 4;

/// In a node's state: it is in its level's queue, or on its hub's list (or has no hub).
const QUEUED: u32 = 1 << 31;
const LISTED: u32 = 1 << 30;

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
    /// Above that of every node that it reads within the tick. Outputs have the highest.
    pub level: u32,
    /// Its readers' place in the edges. Listeners come last, and the entry before the first
    /// tells where they start.
    pub first_edge: u32,
    pub edges_end: u32,
    pub value: u8,
    /// What its readers know of it. For an output, that is the value of the tick before.
    pub shown: u8,
    pub marks: u8,
}

/// A reader, and in the low four bits what happens to its state when the node read turns on.
#[derive(Clone, Copy, Default)]
pub struct Edge(u32);

impl Edge {
    pub const MOST_NODES: usize = 1 << 28;
    /// The weight of an input that only wakes its reader.
    pub const NO_WEIGHT: u32 = 6;
    /// Takes a listener off its hub's list.
    const DISMISSAL: u32 = 7;
    const SUBTRACT: u32 = 8;
    const STEPS: [i32; 16] = {
        let dismiss = -(LISTED as i32);
        [1, 2, 4, 8, 16, 32, 0, dismiss, -1, -2, -4, -8, -16, -32, 0, dismiss]
    };

    /// Adds, or subtracts, two to the power of `weight`.
    pub fn new(reader: u32, weight: u32, subtract: bool) -> Self {
        Self(reader << 4 | weight | (u32::from(subtract) * Self::SUBTRACT))
    }

    pub fn reader(self) -> usize {
        (self.0 >> 4) as usize
    }
}

#[derive(Clone)]
pub struct Net {
    pub nodes: Vec<Node>,
    edges: Vec<Edge>,
    tangles: Arc<Vec<Flooder>>,
    /// Each level's queue is a stretch of `queued`.
    queued: Vec<u32>,
    queues: Vec<Queue>,
    /// A bit for each group of levels in which some node may be queued.
    busy_groups: u64,
    levels_in_group_log2: u32,
    /// The nodes whose readers have yet to be told.
    changed: Vec<u32>,
    changed_count: usize,
    /// The same, for changes from outside.
    driven: Vec<u32>,
    /// The edges that are about to be followed.
    news: Vec<Edge>,
    news_count: usize,
}

#[derive(Clone, Copy, Default)]
struct Queue {
    start: u32,
    end: u32,
}

impl Net {
    /// `links` lead from nodes to their readers. The states are as if every node were off. The last
    /// node is the hub of those that have none. Nodes of level 0 are sources.
    pub fn new(mut nodes: Vec<Node>, links: Vec<(u32, Edge)>, tangles: Vec<Flooder>) -> Self {
        let edges = lay_out_edges(&mut nodes, links);
        let top_level = nodes.iter().map(|node| node.level).max().unwrap_or_default();
        let mut queues = vec![Queue::default(); top_level as usize + 1];
        nodes.iter().for_each(|node| queues[node.level as usize].end += 1);
        let mut room = 0;
        for queue in &mut queues {
            let size = queue.end + 1;
            *queue = Queue { start: room, end: room };
            room += size;
        }
        let mut net = Self {
            tangles: Arc::new(tangles),
            queued: vec![0; room as usize],
            queues,
            busy_groups: 0,
            levels_in_group_log2: (top_level / 64 + 1).next_power_of_two().ilog2(),
            changed: vec![0; nodes.len() + 1],
            changed_count: 0,
            driven: Vec::new(),
            news: vec![Edge(0); edges.len() + nodes.len()],
            news_count: 0,
            nodes,
            edges,
        };
        for node in 0..net.nodes.len() {
            if net.nodes[node].level > 0 {
                net.wake(node);
            }
        }
        net
    }

    pub fn is_idle(&self) -> bool {
        self.changed_count | self.driven.len() == 0 && self.busy_groups == 0
    }

    /// Turns a source on or off.
    #[inline]
    pub fn drive(&mut self, node: usize, on: bool) {
        if std::mem::replace(&mut self.nodes[node].value, on.into()) != u8::from(on) {
            self.driven.push(node as u32);
        }
    }

    /// Changes what an output was in the last tick.
    pub fn overwrite(&mut self, node: usize, on: bool) {
        if self.nodes[node].value != u8::from(on) {
            self.drive(node, on);
            self.wake(node);
        }
    }

    /// Gives the marks of the outputs that changed.
    #[inline]
    pub fn tick(&mut self) -> u8 {
        while let Some(node) = self.driven.pop() {
            self.announce(node as usize);
        }
        self.tell_readers();
        let top_level = self.queues.len() - 1;
        while self.busy_groups != 0 {
            let group = self.busy_groups.trailing_zeros() as usize;
            let levels =
                group << self.levels_in_group_log2..(group + 1) << self.levels_in_group_log2;
            for level in levels {
                let marks = self.evaluate(level);
                if level == top_level {
                    self.busy_groups = 0;
                    return marks;
                }
                self.tell_readers();
            }
            self.busy_groups &= !(1 << group);
        }
        0
    }

    fn wake(&mut self, node: usize) {
        self.news[0] = Edge::new(node as u32, Edge::NO_WEIGHT, false);
        self.news_count = 1;
        self.follow_news();
    }

    #[inline(always)]
    fn tell_readers(&mut self) {
        for index in 0..std::mem::take(&mut self.changed_count) {
            self.announce(self.changed[index] as usize);
        }
        self.follow_news();
    }

    /// Adds the node's edges to the news, unless it has changed back.
    #[inline(always)]
    fn announce(&mut self, node: usize) {
        let node = &mut self.nodes[node];
        if std::mem::replace(&mut node.shown, node.value) == node.value {
            return;
        }
        let (first, end) = (node.first_edge as usize, node.edges_end as usize);
        node.edges_end = self.edges[first - 1].0;
        let turn = u32::from(node.value ^ 1) * Edge::SUBTRACT;
        let mut copied = 0;
        loop {
            let chunk: [Edge; CHUNK] = self.edges[first + copied..][..CHUNK].try_into().unwrap();
            let chunk = chunk.map(|edge| Edge(edge.0 ^ turn));
            self.news[self.news_count + copied..][..CHUNK].copy_from_slice(&chunk);
            copied += CHUNK;
            if first + copied >= end {
                break;
            }
        }
        self.news_count += end - first;
    }

    #[inline(always)]
    fn follow_news(&mut self) {
        let mut busy_groups = self.busy_groups;
        for &edge in &self.news[..std::mem::take(&mut self.news_count)] {
            let node = &mut self.nodes[edge.reader()];
            let queue = &mut self.queues[node.level as usize];
            self.queued[queue.end as usize] = edge.reader() as u32;
            queue.end += u32::from(node.state & QUEUED == 0);
            node.state = node.state.wrapping_add_signed(Edge::STEPS[edge.0 as usize & 15]) | QUEUED;
            busy_groups |= 1 << (node.level >> self.levels_in_group_log2);
        }
        self.busy_groups = busy_groups;
    }

    /// Works out the queued nodes of a level, and gives the marks of those that changed.
    #[inline(always)]
    fn evaluate(&mut self, level: usize) -> u8 {
        let Queue { start, end } = self.queues[level];
        self.queues[level].end = start;
        let (mut count, mut marks) = (0, 0);
        for &index in &self.queued[start as usize..end as usize] {
            let node = self.nodes[index as usize];
            if node.marks & TANGLE != 0 {
                let news = &mut self.news[self.news_count..];
                self.news_count += self.tangles[node.table as usize].flood(&self.nodes, news);
                self.nodes[index as usize].state &= !QUEUED;
                continue;
            }
            let hub = &mut self.nodes[node.hub as usize];
            let rows = node.table >> (node.state & !(QUEUED | LISTED)).min(63);
            let value = (rows >> (hub.shown * 32)) as u8 & 1;
            let listens = (rows ^ rows >> 32) as u32 & !node.state >> LISTED.ilog2() & 1;
            self.edges[hub.edges_end as usize] = Edge::new(index, Edge::DISMISSAL, false);
            hub.edges_end += listens;

            let stored = &mut self.nodes[index as usize];
            stored.state = node.state & !QUEUED | (listens * LISTED);
            stored.value = value;
            self.changed[count] = index;
            count += usize::from(value ^ node.value);
            marks |= node.marks & (value ^ node.value).wrapping_neg();
        }
        self.changed_count = count;
        marks
    }
}

/// Gives each node room for its readers, its listeners and one more.
fn lay_out_edges(nodes: &mut [Node], links: Vec<(u32, Edge)>) -> Vec<Edge> {
    let no_hub = nodes.len() - 1;
    links.iter().for_each(|&(node, _)| nodes[node as usize].edges_end += 1);
    for node in 0..nodes.len() {
        let hub = nodes[node].hub as usize;
        if hub == no_hub {
            nodes[node].state |= LISTED;
        } else {
            nodes[hub].first_edge += 1;
        }
    }
    let mut room = 0;
    for node in nodes.iter_mut() {
        let listeners = node.first_edge + u32::from(node.first_edge > 0);
        let size = 1 + node.edges_end + listeners;
        (node.first_edge, node.edges_end) = (room + 1, room + 1);
        room += size;
    }
    let mut edges = vec![Edge(0); room as usize + CHUNK];
    for (node, edge) in links {
        let end = &mut nodes[node as usize].edges_end;
        edges[*end as usize] = edge;
        *end += 1;
    }
    nodes.iter().for_each(|node| edges[node.first_edge as usize - 1] = Edge(node.edges_end));
    edges
}
