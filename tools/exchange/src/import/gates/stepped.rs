//! Storage under a sequencer, for clocks, resets and latch enables that the design itself makes.
//!
//! The sequencer runs a Verilog simulator's delta cycles. When a pin that can trigger storage
//! changes, all pins are held as they are, and a *step* begins: it waits until the logic has
//! settled, and then strobes at once every flip-flop whose clock has risen since the last step, and
//! every load that is active. If that changes storage which can trigger storage, another step
//! follows. Otherwise the pins are let go, and what they did meanwhile begins the next run.
//!
//! So no glitch is ever sampled, a gated clock takes the same data as the clock that it comes
//! from, and a divided clock takes the data that its own edge brought.

use itertools::Itertools;
use relayc_compiler::SafeClock;
use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::gate::choose;
use super::timing::{self, longest_paths, summed};
use super::{Design, Edge, Gate, Load, Net, Node, Timing};

/// Leaves only pins and gates. Gives each node's value before tick 0.
pub fn replace_storage(design: &mut Design) -> (Timing, Vec<bool>) {
    let triggers = design.sources(design.storage().flat_map(|(_, storage)| storage.triggers()));
    let (pins, cells): (Vec<_>, Vec<_>) = triggers.into_iter().partition(|&it| design.is_pin(it));
    let depths = timing::depths(design);
    let inputs = design.storage().flat_map(|(_, storage)| storage.inputs());
    let settling = inputs.map(|net| depths[net.node()]).max().unwrap_or(0);
    let steps = most_steps(design);
    let follows_pins = follows_pins(design);
    let held = move_pins(design);

    let mut builder = Builder::new(design);
    let power_on = builder.power_on();
    let moving = pins.iter().map(|pin| held[pin]).chain([power_on]).collect_vec();
    let (moved, noticing) = any_change(&mut builder, &moving);
    let (stirred, checking) = any_change(&mut builder, &cells);
    let [begin, busy, pending] = [(); 3].map(|()| builder.declare(false));
    let step = builder.delayed(begin, settling);
    // A strobe comes one tick after the step, and the storage's new value one tick later.
    let end = builder.delayed(step, 2 + checking);
    let state = [busy, pending, moved, stirred, end];
    let next_begin = Gate::new(state, |[busy, pending, moved, stirred, end]| {
        choose(busy, end & stirred, pending | moved | stirred)
    });
    let next_busy = Gate::new(state, |[busy, pending, moved, stirred, end]| {
        choose(busy, !end | stirred, pending | moved | stirred)
    });
    builder.define(begin, next_begin);
    builder.define(busy, next_busy);
    builder
        .define(pending, Gate::new(state, |[busy, pending, moved, ..]| busy & (pending | moved)));

    // A run for a clock's edge, one for the inputs that follow it, and one for what comes back
    // through an `inout` port.
    let echoes = builder.design.outputs.iter().any(|it| pins.iter().any(|pin| held[pin] == it.pin));
    let runs = 1 + u32::from(pins.len() > 1) + u32::from(echoes);
    let run = steps * (settling + checking + 3) + 1;
    let half = runs * run + output_delay(builder.design, &held, noticing + 1);

    for (&inside, &pin) in held.iter().sorted_unstable() {
        let late = builder.delayed(pin, noticing);
        builder.define(inside, Gate::choice(busy, inside, late));
    }
    let mut levels = FxHashMap::default();
    builder.replace_storage(|builder, storage| {
        let mut loads = storage.loads;
        for load in &mut loads {
            load.active = builder.share(Gate::and(step, load.active), false);
        }
        if let Some(Edge { clock, enable, data }) = storage.edge {
            let was_low = *levels.entry(clock).or_insert_with(|| {
                // Without a pin, a clock has no edge in the first step, even if it was preset.
                let initial = !builder.starts_high(clock) && follows_pins[clock.node()] > 0;
                let was_low = builder.declare(initial);
                builder.define(was_low, Gate::choice(step, !clock, was_low));
                was_low
            });
            let strobe = Gate::new([step, clock, was_low, enable], |[a, b, c, d]| a & b & c & d);
            loads.push(Load { active: builder.share(strobe, false), value: data });
        }
        loads
    });
    (Timing::Clocked(SafeClock { low: half, high: half }), builder.initial)
}

/// Moves each pin to a new node, and leaves its old one, which the logic reads, to hold its value.
/// Gives the pin for each of those.
fn move_pins(design: &mut Design) -> FxHashMap<Net, Net> {
    let mut moved = FxHashMap::default();
    for net in design.nets() {
        if design.is_pin(net) {
            design[net] = Node::Gate(Gate::buffer(Net::ZERO));
            moved.insert(net, design.add(Node::Pin));
        }
    }
    let ports = design.ports.iter_mut().flat_map(|port| &mut port.pins);
    ports.chain(design.outputs.iter_mut().map(|it| &mut it.pin)).for_each(|pin| *pin = moved[pin]);
    moved
}

/// A net that is 1 for a tick after any of `nets` changed, and how many ticks after.
fn any_change(builder: &mut Builder, nets: &[Net]) -> (Net, u32) {
    let mut changes = Vec::new();
    for group in nets.chunks(Gate::WIDEST / 2) {
        let [a, b, c] = [0, 1, 2].map(|index| group[index % group.len()]);
        let [was_a, was_b, was_c] = [a, b, c].map(|net| builder.delayed(net, 1));
        let differs = |[a, b, c, x, y, z]: [u64; 6]| a ^ x | b ^ y | c ^ z;
        changes.push(builder.share(Gate::new([a, b, c, was_a, was_b, was_c], differs), false));
    }
    let mut ticks = 1;
    while changes.len() > 1 {
        let any = |group: &[Net]| builder.share(Gate::from_table(group, !1), false);
        changes = changes.chunks(Gate::WIDEST).map(any).collect();
        ticks += 1;
    }
    changes.first().map_or((Net::ZERO, 0), |&change| (change, ticks))
}

/// For each node, 0 if no pin reaches it through gates alone.
fn follows_pins(design: &Design) -> Vec<u32> {
    longest_paths(design, design.gate_inputs().collect(), summed(|net| design.is_pin(net).into()))
}

/// The longest chain of storage in which each triggers the next.
fn most_steps(design: &Design) -> u32 {
    let mut reads = design.gate_inputs().collect_vec();
    for (net, storage) in design.storage() {
        reads.extend(storage.triggers().map(|trigger| (net, trigger)));
    }
    let steps = longest_paths(design, reads, |group| {
        let triggers = group.iter().filter_map(|&net| match &design[net] {
            Node::Storage(storage) => Some(storage.triggers().map(Net::upright).collect_vec()),
            _ => None,
        });
        let is_loop = group.len() > 1 || triggers.clone().flatten().contains(&group[0]);
        // In a loop, such as a counter that resets itself, each register may be clocked and then
        // loaded, and a last step finds that all is quiet.
        let registers = triggers.unique().count() as u32;
        if is_loop { 2 * registers + 1 } else { registers }
    });
    steps.into_iter().max().unwrap_or(0)
}

/// The most ticks from a pin or storage to an output, if a pin takes `holding` ticks to be held.
fn output_delay(design: &Design, held: &FxHashMap<Net, Net>, holding: u32) -> u32 {
    let mut reads = design.gate_inputs().collect_vec();
    reads.extend(held.iter().map(|(&inside, &pin)| (inside, pin)));
    reads.extend(design.outputs.iter().map(|output| (output.pin, output.gate)));
    let delay = |net| if held.contains_key(&net) { holding } else { design.is_logic(net).into() };
    let settled = longest_paths(design, reads, summed(delay));
    design.outputs.iter().map(|output| settled[output.gate.node()]).fold(holding, u32::max)
}
