//! A network of contacts of any size costs one relay and one tick, so few large gates are better
//! than many small ones.

use std::cmp::Reverse;

use super::{Design, Gate, Load, Net, Node};

/// Removes buffers, inverters and constants, then merges each gate that has one reader into it.
pub fn merge_gates(design: &mut Design) {
    let order = design.in_order(design.gate_inputs()).concat();
    for &net in &order {
        if let Some(gate) = design.gate(net) {
            let bypassed: Vec<_> = gate.inputs().iter().map(|&it| bypass(design, it)).collect();
            design[net] = Node::Gate(Gate::from_table(&bypassed, gate.table()));
        }
    }
    for net in design.nets() {
        if let Node::Storage(mut storage) = design[net].clone() {
            storage.inputs_mut().for_each(|input| *input = bypass(design, *input));
            storage.loads.iter_mut().for_each(|load| load.value = while_active(design, *load));
            design[net] = Node::Storage(storage);
        } else if let Node::Read(mut read) = design[net].clone() {
            let inputs = read.access.address.iter_mut().chain([&mut read.enable]);
            inputs.for_each(|input| *input = bypass(design, *input));
            design[net] = Node::Read(read);
        }
    }
    let mut registers = std::mem::take(&mut design.registers);
    registers.retain_mut(|(_, bits)| {
        bits.iter_mut().for_each(|bit| *bit = bypass(design, *bit));
        let is_stored = |&bit: &Net| matches!(design[bit], Node::Storage(_)) && !bit.is_inverted();
        bits.iter().any(is_stored) && bits.iter().all(|bit| bit.is_constant() || is_stored(bit))
    });
    design.registers = registers;

    let mut readers = design.readers(design.storage().flat_map(|(_, storage)| storage.inputs()));
    let mut depths = vec![0; design.node_count()];
    for net in order {
        if readers[net.node()] > 0 {
            while merge_one_input(design, net, &mut readers, &depths).is_some() {}
        }
        depths[net.node()] = design.inputs(net).map(|it| depths[it.node()] + 1).max().unwrap_or(0);
    }
}

fn bypass(design: &Design, net: Net) -> Net {
    let source = design.gate(net).and_then(Gate::as_net);
    source.map_or(net, |source| source.inverted_if(net.is_inverted()))
}

/// A latch's data matters only while it is open, so a gate that passes it only then is idle.
fn while_active(design: &Design, Load { active, value }: Load) -> Net {
    let level = Gate::buffer(Net::ONE.inverted_if(active.is_inverted()));
    let source =
        design.gate(value).and_then(|gate| gate.merged(active.upright(), &level)?.as_net());
    source.map_or(value, |source| source.inverted_if(value.is_inverted()))
}

/// Takes the deepest input that fits, since that one decides when the gate settles.
fn merge_one_input(
    design: &mut Design,
    net: Net,
    readers: &mut [u32],
    depths: &[u32],
) -> Option<()> {
    let gate = design.gate(net)?;
    let private = gate.inputs().iter().filter(|&&it| it != net && readers[it.node()] == 1);
    let (_, inner, merged) = private
        .filter_map(|&input| Some((input, design.gate(input)?)))
        .filter_map(|(input, inner)| Some((input, inner, gate.merged(input, inner)?)))
        .min_by_key(|(input, ..)| Reverse(depths[input.node()]))?;
    merged.inputs().iter().for_each(|input| readers[input.node()] += 1);
    gate.inputs().iter().chain(inner.inputs()).for_each(|input| readers[input.node()] -= 1);
    design[net] = Node::Gate(merged);
    Some(())
}
