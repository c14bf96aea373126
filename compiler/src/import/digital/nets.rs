//! Which pins the wires, tunnels and splitters join, bit by bit.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::elements::{Pin, Role};
use super::xml::{Point, Sheet};
use crate::Fault;

/// For each element and each of its pins, the net of each bit.
pub fn nets(sheet: &Sheet, parts: &[(Role, Vec<Pin>)]) -> Result<Vec<Vec<Vec<usize>>>, Fault> {
    let (mut points, mut buses) = (FxHashMap::<Point, usize>::default(), UnionFind::new(0));
    let mut bus_at =
        |buses: &mut UnionFind<usize>, at| *points.entry(at).or_insert_with(|| buses.new_set());
    for wire in &sheet.wires {
        let [a, b] = wire.map(|end| bus_at(&mut buses, end));
        buses.union(a, b);
    }
    let (elements, mut tunnels) = (sheet.elements.iter().zip(parts), FxHashMap::default());
    for (element, (role, pins)) in elements.clone() {
        if let (Role::Tunnel, Some(name)) = (role, element.settings.text("NetName")) {
            let bus = bus_at(&mut buses, pins[0].at);
            buses.union(bus, *tunnels.entry(name).or_insert(bus));
        }
    }

    let (mut bits, mut bits_of_bus) = (UnionFind::<usize>::new(0), FxHashMap::default());
    let mut nets: Vec<Vec<Vec<usize>>> =
        parts.iter().map(|(_, pins)| vec![Vec::new(); pins.len()]).collect();
    // Pins with no width of their own come second.
    for has_width in [true, false] {
        for ((element, (_, pins)), nets) in elements.clone().zip(&mut nets) {
            for (pin, nets) in
                pins.iter().zip(nets).filter(|(pin, _)| pin.width.is_some() == has_width)
            {
                let bus = bus_at(&mut buses, pin.at);
                let new_bits =
                    || Vec::from_iter((0..pin.width.unwrap_or(1)).map(|_| bits.new_set()));
                nets.clone_from(bits_of_bus.entry(buses.find_mut(bus)).or_insert_with(new_bits));
                if let Some(width) = pin.width.filter(|&width| width != nets.len()) {
                    let reason = format!("a pin of {width} bits meets a wire of {}", nets.len());
                    return Err(
                        element.refuse(&reason, "make the widths agree, or put a splitter between")
                    );
                }
            }
        }
    }
    for ((role, _), nets) in parts.iter().zip(&nets) {
        let Role::Splitter(ranges) = role else { continue };
        let mut whole = FxHashMap::default();
        for (bit, &net) in ranges.iter().zip(nets).flat_map(|(range, nets)| range.clone().zip(nets))
        {
            bits.union(net, *whole.entry(bit).or_insert(net));
        }
    }
    nets.iter_mut().flatten().flatten().for_each(|net| *net = bits.find_mut(*net));
    Ok(nets)
}
