//! From pins and gates to a chip.

mod arrays;

use std::sync::Arc;

use relayc_runtime::{Bus, Chip, ChipBuilder, Place, Preset, SignalKind, TooLarge, Wire};
use rustc_hash::{FxHashMap, FxHashSet};

use super::gate::Table;
use super::memory::Array;
use super::network::Network;
use super::{Design, Gate, Net, Port};
use crate::names::{Names, legal_name, split_word};

/// `initial` tells which nodes are powered before tick 0.
pub fn lay_out(
    design: &Design,
    initial: &[bool],
    place: Place,
    limit: u32,
) -> Result<Arc<Chip>, TooLarge> {
    let mut layout = Layout {
        chip: ChipBuilder::new(legal_name(&design.name), place, limit),
        place,
        wires: vec![None; design.node_count()],
        coils: FxHashSet::default(),
        networks: FxHashMap::default(),
    };
    let mut names = Names::preferring(design.ports.iter().map(|port| port.name.as_str()));
    for Port { name, kind, pins, is_bus } in &design.ports {
        layout.declare(&names.fresh(name), None, *kind, *is_bus, pins)?;
    }
    layout.name_registers(design, &mut names)?;

    let named = design.registers.iter().flat_map(|(_, bits)| bits).copied();
    let mut readers = design.readers(named.chain(design.arrays.iter().flat_map(Array::nets)));
    for output in &design.outputs {
        readers[output.gate.node()] = 0;
        let pin = layout.wire(output.pin)?;
        let gate = design.gate(output.gate).expect("an output is a gate");
        match gate.as_net().filter(|net| !net.is_inverted() && !net.is_constant()) {
            // Whatever else feeds the pin must not reach the coil.
            Some(source) => layout.diode(source, pin)?,
            None => layout.gate(gate, pin)?,
        }
    }
    let mut powered = Vec::new();
    for net in design.nets().filter(|net| !net.is_constant() && readers[net.node()] > 0) {
        if design.is_logic(net) {
            let coil = layout.wire(net)?;
            design.gate(net).map_or(Ok(()), |gate| layout.gate(gate, coil))?;
            if initial[net.node()] {
                powered.push(coil);
            }
        }
    }
    layout.arrays(design, &readers)?;
    // Only a coil remembers the tick before.
    let powered: Bus = powered.into_iter().filter(|wire| layout.coils.contains(wire)).collect();
    if powered.width() > 0 {
        layout.chip.preset(Preset { ones: (0..powered.width()).collect(), wires: powered, place });
    }
    layout.chip.finish()
}

struct Layout {
    chip: ChipBuilder,
    place: Place,
    wires: Vec<Option<Wire>>,
    coils: FxHashSet<Wire>,
    networks: FxHashMap<Table, Network>,
}

impl Layout {
    /// The words `ram[0]`, `ram[1]` and so on of a memory keep their index.
    fn name_registers(&mut self, design: &Design, names: &mut Names) -> Result<(), TooLarge> {
        let ports: FxHashSet<_> = design.ports.iter().map(|port| port.name.as_str()).collect();
        let mut arrays = FxHashMap::default();
        let mut registers: Vec<_> = design.registers.iter().collect();
        registers.sort_by_key(|(name, _)| split_word(name));
        registers.dedup_by_key(|(name, _)| split_word(name));
        for (name, bits) in registers {
            let (name, index) = match split_word(name) {
                (base, _) if ports.contains(base) => (names.fresh(&format!("{name}_reg")), None),
                (_, None) => (names.fresh(name), None),
                (base, word) => {
                    (arrays.entry(base).or_insert_with(|| names.fresh(base)).clone(), word)
                }
            };
            let first_name = |bit: &Net| !bit.is_constant() && self.wires[bit.node()].is_none();
            let all_new = bits.iter().all(first_name);
            let kind = if all_new { SignalKind::Relay } else { SignalKind::Alias };
            self.declare(&name, index, kind, bits.len() > 1, bits)?;
        }
        Ok(())
    }

    fn declare(
        &mut self,
        name: &str,
        index: Option<i64>,
        kind: SignalKind,
        is_bus: bool,
        nets: &[Net],
    ) -> Result<(), TooLarge> {
        let wires: Bus = nets.iter().map(|&net| self.wire(net)).collect::<Result<_, _>>()?;
        let shape = is_bus.then_some(wires.width());
        self.chip
            .signal(name.into(), index.as_slice(), kind, shape.as_slice(), wires, self.place)
            .expect("the name is fresh");
        Ok(())
    }

    fn gate(&mut self, gate: &Gate, output: Wire) -> Result<(), TooLarge> {
        match gate.as_net() {
            Some(Net::ZERO) => return Ok(()),
            Some(Net::ONE) => return self.diode(Net::ONE, output),
            _ => {}
        }
        let coils = gate.inputs().iter().map(|&input| self.wire(input));
        let coils: Vec<_> = coils.collect::<Result<_, _>>()?;
        self.coils.extend(&coils);
        let network = self.networks.entry(gate.table());
        let network = network.or_insert_with(|| Network::new(gate.table(), coils.len()));
        let mut points = vec![Wire::POWER, output];
        points.extend(self.chip.wires(network.points as u64 - 2)?.iter());
        for branch in &network.contacts {
            let (a, b) = (points[branch.from], points[branch.to]);
            self.chip.contact(a, b, coils[branch.input], branch.normally_closed, self.place);
        }
        Ok(())
    }

    /// One that is closed while `net` is 1.
    fn contact(&mut self, a: Wire, b: Wire, net: Net) -> Result<(), TooLarge> {
        let coil = self.wire(net)?;
        self.coils.insert(coil);
        self.chip.contact(a, b, coil, net.is_inverted(), self.place);
        Ok(())
    }

    fn diode(&mut self, from: Net, to: Wire) -> Result<(), TooLarge> {
        let from = self.wire(from)?;
        self.chip.diode(from, to, self.place);
        Ok(())
    }

    fn wire(&mut self, net: Net) -> Result<Wire, TooLarge> {
        match (net, self.wires[net.node()]) {
            (Net::ONE, _) => Ok(Wire::POWER),
            (Net::ZERO, _) => self.chip.wire(),
            (_, Some(wire)) => Ok(wire),
            (_, None) => Ok(*self.wires[net.node()].insert(self.chip.wire()?)),
        }
    }
}
