//! Taking a memory through synthesis whole, as an instance of a black box.

use itertools::{Itertools, izip};

use super::cells::{Misfit, Ports};
use super::json::{Bit, Direction, Module, Netlist, Port, Properties};
use crate::import::gates::{Access, Design, Edge, Memory, Net, Node, Read, Storage};

/// How the type of such a cell starts. Its attributes are `first`, `width`, `bits` and `initial`.
/// Its ports are those of a `$mem_v2`, with one rising `CLK`, and with addresses of so many `bits`.
pub const ARRAY: &str = "relayc$array";

/// Adds the black box of each. Yosys then removes a memory that nothing reads.
pub fn declare(netlist: &mut Netlist) {
    let cells = netlist.modules.values().flat_map(|module| module.cells.values());
    let boxes = cells.filter(|cell| cell.kind.starts_with(ARRAY)).map(|cell| {
        let (mut module, mut signals) = (Module::default(), (2..).map(Bit::Signal));
        module.attributes.set("blackbox", 1);
        for (name, bits) in &cell.connections {
            let direction = if name == "RD_DATA" { Direction::Output } else { Direction::Input };
            let bits = signals.by_ref().take(bits.len()).collect();
            module.ports.insert(name.clone(), Port { direction, bits });
        }
        (cell.kind.clone(), module)
    });
    let boxes = boxes.collect_vec();
    netlist.modules.extend(boxes);
}

/// Adds the memory and its write ports to the design. Gives the bits read, and what drives each.
pub fn translate(
    design: &mut Design,
    name: &str,
    attributes: &Properties,
    ports: &Ports,
) -> Result<Vec<(Net, Node)>, Misfit> {
    let [first, width, bits] = ["first", "width", "bits"].map(|it| attributes.integer(it));
    let initial = attributes.bits("initial");
    if first < 0 || width < 1 || !(1..32).contains(&bits) || initial.is_empty() {
        return Err(Misfit::Unknown);
    }
    let [first, width, bits] = [first, width, bits].map(|it| it as usize);
    if !initial.len().is_multiple_of(width)
        || (first ^ (first + initial.len() / width - 1)) >> bits > 0
    {
        return Err(Misfit::Unknown);
    }
    let (memory, clock) = (design.memories.len(), ports.bit("CLK")?);
    let name = (!name.contains('$')).then(|| name.to_owned());
    design.memories.push(Memory { name, first, width, initial });

    let port = |name, size| ports.0.get(name).map_or(&[][..], Vec::as_slice).chunks_exact(size);
    let access = |bit, address: &[Net]| Access { memory, bit, address: address.to_vec() };
    let mut writers = vec![Vec::new(); width];
    for (address, enables, data) in
        izip!(port("WR_ADDR", bits), port("WR_EN", width), port("WR_DATA", width))
    {
        for (bit, &enable, &data) in izip!(0.., enables, data).filter(|it| *it.1 != Net::ZERO) {
            let (edge, access) = (Some(Edge { clock, enable, data }), Some(access(bit, address)));
            let storage = Storage { edge, access, ..Storage::default() };
            writers[bit].push(design.add(Node::Storage(Box::new(storage))));
        }
    }
    let mut reads = Vec::new();
    for (address, enable, data) in
        izip!(port("RD_ADDR", bits), port("RD_EN", 1), port("RD_DATA", width))
    {
        reads.extend(izip!(0.., data, writers.clone()).map(|(bit, &net, writers)| {
            let read = Read { access: access(bit, address), enable: enable[0], writers };
            (net, Node::Read(Box::new(read)))
        }));
    }
    Ok(reads)
}
