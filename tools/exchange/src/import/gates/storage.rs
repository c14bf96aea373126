//! Flip-flops and latches. Each is one relay that holds itself: `q = strobe ? d : q`.
//!
//! A strobe lasts one tick whatever the clock's period, so nothing races through and no second
//! latch is needed. It comes [straight from the clock](super::direct) where that is safe, and
//! otherwise [from a sequencer](super::stepped).

use super::gate::choose;
use super::{Access, Gate, Net};

#[derive(Clone, Default)]
pub struct Storage {
    pub initial: bool,
    /// Asynchronous resets and sets, and a latch's data. The first that is active wins, over the
    /// edge too. With an edge there are at most two, both with constant values, or else one.
    pub loads: Vec<Load>,
    pub edge: Option<Edge>,
    /// The bit of a memory into which the edge puts its data, if it is no flip-flop of its own.
    pub access: Option<Access>,
}

/// Takes `value` for as long as `active` is 1.
#[derive(Clone, Copy)]
pub struct Load {
    pub active: Net,
    pub value: Net,
}

/// Takes `data` when `clock` rises while `enable` is 1.
#[derive(Clone, Copy)]
pub struct Edge {
    pub clock: Net,
    pub enable: Net,
    pub data: Net,
}

impl Storage {
    pub(super) fn inputs(&self) -> impl Iterator<Item = Net> {
        self.triggers().chain(self.conditions()).chain(self.edge.map(|edge| edge.data))
    }

    /// What decides whether an edge has an effect, and where.
    pub(super) fn conditions(&self) -> impl Iterator<Item = Net> {
        let address = self.access.iter().flat_map(|access| &access.address).copied();
        address.chain(self.edge.map(|edge| edge.enable))
    }

    pub(super) fn inputs_mut(&mut self) -> impl Iterator<Item = &mut Net> {
        let loads = self.loads.iter_mut().flat_map(|load| [&mut load.active, &mut load.value]);
        let loads = loads.chain(self.access.iter_mut().flat_map(|access| &mut access.address));
        let edge = self.edge.iter_mut();
        loads.chain(edge.flat_map(|edge| [&mut edge.clock, &mut edge.enable, &mut edge.data]))
    }

    /// The inputs whose change can change it: all but those that an edge samples.
    pub(super) fn triggers(&self) -> impl Iterator<Item = Net> {
        let loads = self.loads.iter().flat_map(|load| [load.active, load.value]);
        loads.chain(self.edge.map(|edge| edge.clock))
    }
}

/// The gate of the relay `cell`, which keeps its value while none of the `loads` is active.
pub fn holding(cell: Net, loads: &[Load]) -> Gate {
    let never = Load { active: Net::ZERO, value: Net::ZERO };
    let [a, b, c] = [0, 1, 2].map(|rank| loads.get(rank).copied().unwrap_or(never));
    let nets = [a.active, a.value, b.active, b.value, c.active, c.value, cell];
    Gate::new(nets, |[if_a, a, if_b, b, if_c, c, held]| {
        choose(if_a, a, choose(if_b, b, choose(if_c, c, held)))
    })
}
