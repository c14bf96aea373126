//! From a tree of Yosys modules to one design.

use itertools::Itertools;
use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Walker};
use relayc_compiler::value::Outcome;
use relayc_compiler::{Diagnostic, Fault, error};
use relayc_runtime::SignalKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::arrays::{self, ARRAY};
use super::cells::{self, Driver, Misfit, Ports};
use super::json::{Bit, Cell, Direction, Module, Netlist};
use super::rewrite::COMPUTED;
use crate::import::Import;
use crate::import::gates::{Design, Gate, Net, Node, Port};

/// Cells that speak to a simulator or a prover, and drive nothing.
const OBSERVERS: [&str; 7] = ["$assert", "$assume", "$check", "$cover", "$fair", "$live", "$print"];
/// What `flatten` leaves to tell where a module was.
const REMARK: &str = "$scopeinfo";

pub fn flatten(import: &mut Import, netlist: &Netlist, top: &str) -> Outcome<Design> {
    check_size(import, netlist, top)?;
    let mut flat = Flattener {
        import,
        netlist,
        design: Design::new(top),
        driven: FxHashMap::default(),
        inouts: FxHashMap::default(),
        initially_high: FxHashSet::default(),
    };
    let mut waiting = vec![flat.top(&netlist.modules[top])];
    while let Some(mut instance) = waiting.pop() {
        for (name, cell) in &instance.module.cells {
            waiting.extend(flat.cell(&mut instance, name, cell)?);
        }
        flat.names(&instance);
    }
    for net in flat.initially_high {
        if let Node::Storage(storage) = &mut flat.design[net] {
            storage.initial = true;
        }
    }
    Ok(flat.design)
}

/// Describes a cell at or below `top` that Yosys has yet to break into gates.
pub fn needing_synthesis(netlist: &Netlist, top: &str) -> Option<String> {
    let uses = uses(netlist);
    let start = NodeIndex::new(netlist.modules.get_index_of(top)?);
    let modules = Dfs::new(&uses, start).iter(&uses).map(|it| &netlist.modules[it.index()]);
    let mut cells = modules.filter(|module| !module.is_box()).flat_map(|module| &module.cells);
    let (name, cell) = cells.find(|(_, cell)| match cell.kind.as_str() {
        kind if netlist.modules.contains_key(kind) => {
            !netlist.modules[kind].is_box() && !cell.parameters.is_empty()
        }
        "$lut" | REMARK => false,
        kind => kind.starts_with('$') && !kind.starts_with("$_") && !OBSERVERS.contains(&kind),
    })?;
    Some(format!("the cell `{name}` of type `{}`", cell.kind))
}

/// An edge for each instance, from the module around it. Nodes are numbered as the modules are.
fn uses(netlist: &Netlist) -> DiGraph<(), ()> {
    let mut uses = DiGraph::new();
    let nodes = netlist.modules.keys().map(|_| uses.add_node(())).collect_vec();
    for (module, &outer) in netlist.modules.values().zip(&nodes) {
        let inner = module.cells.values().filter_map(|it| netlist.modules.get_index_of(&it.kind));
        uses.extend_with_edges(inner.map(|inner| (outer, nodes[inner])));
    }
    uses
}

fn check_size(import: &mut Import, netlist: &Netlist, top: &str) -> Outcome<()> {
    /// What a gate of two inputs takes, in wires and contacts.
    const PARTS_A_CELL: u64 = 4;
    let uses = uses(netlist);
    let order = toposort(&uses, None).map_err(|cycle| {
        let name = netlist.modules.keys().nth(cycle.node_id().index()).expect("it is a module");
        error!("recursive_module", "the module `{name}` contains itself").label(import.place, "")
    })?;
    let mut sizes = vec![0u64; order.len()];
    for node in order.into_iter().rev() {
        let module = &netlist.modules[node.index()];
        let pins: usize = module.ports.values().map(|port| port.bits.len()).sum();
        let own = module.cells.len() as u64 * PARTS_A_CELL + pins as u64;
        let inner = uses.neighbors(node).map(|inner| sizes[inner.index()]);
        sizes[node.index()] = inner.fold(own, u64::saturating_add);
    }
    import.room_for(netlist.modules.get_index_of(top).map_or(0, |top| sizes[top]))
}

struct Flattener<'a, 'c, 'f> {
    import: &'a mut Import<'c, 'f>,
    netlist: &'a Netlist,
    design: Design,
    /// The nets that have a driver, and whether they may have more: all are tri-state.
    driven: FxHashMap<Net, bool>,
    /// For each pin of an `inout` port, what the design puts on it.
    inouts: FxHashMap<Net, Net>,
    initially_high: FxHashSet<Net>,
}

struct Instance<'a> {
    module: &'a Module,
    /// Such as `cpu.alu.`, and empty at the top.
    prefix: String,
    nets: FxHashMap<u64, Net>,
}

impl<'a> Flattener<'a, '_, '_> {
    fn top(&mut self, module: &'a Module) -> Instance<'a> {
        let mut top = Instance { module, prefix: String::new(), nets: FxHashMap::default() };
        let mut pins = FxHashMap::<_, Vec<_>>::default();
        for (name, port) in module.ports.iter().sorted_by_key(|(_, port)| port.direction) {
            for &bit in &port.bits {
                let pin = self.design.add(Node::Pin);
                pins.entry(name).or_default().push(pin);
                if port.direction == Direction::Output || !top.bind(bit, pin) {
                    let value = self.net(&mut top, bit);
                    self.design.feed_pin(pin, value);
                } else if port.direction == Direction::Inout {
                    let value = self.design.add_undriven();
                    self.design.feed_pin(pin, value);
                    self.inouts.insert(pin, value);
                } else {
                    self.driven.insert(pin, false);
                }
            }
        }
        for (name, port) in &module.ports {
            let kind = match port.direction {
                Direction::Input => SignalKind::In,
                Direction::Inout => SignalKind::Inout,
                Direction::Output => SignalKind::Out,
            };
            let Some(pins) = pins.remove(name) else { continue };
            self.design.ports.push(Port { name: name.clone(), kind, is_bus: pins.len() > 1, pins });
        }
        top
    }

    /// Gives the instance that the cell is, if it is one.
    fn cell(
        &mut self,
        outer: &mut Instance<'a>,
        name: &str,
        cell: &'a Cell,
    ) -> Result<Option<Instance<'a>>, Fault> {
        let (name, kind) = (format!("{}{name}", outer.prefix), cell.kind.as_str());
        if OBSERVERS.contains(&kind) {
            let message = format!("the cell `{name}` of type `{kind}` is left out");
            let warning = Diagnostic::warning("simulation_only", message);
            let warning = self.located(warning, cell).note("relays can neither print nor assert");
            self.import.warn(warning);
        }
        if kind == REMARK || OBSERVERS.contains(&kind) {
            return Ok(None);
        }
        let connections = cell.connections.iter().map(|(port, bits)| {
            (port.as_str(), bits.iter().map(|&bit| self.net(outer, bit)).collect())
        });
        let ports = Ports(connections.collect());
        let made = match self.netlist.modules.get(kind).filter(|module| !module.is_box()) {
            Some(module) => self.instance(module, &name, ports).map(Some),
            None if kind.starts_with(ARRAY) => self.array(&name, cell, &ports).map(|()| None),
            None => cells::translate(&mut self.design, kind, &cell.parameters, &ports)
                .and_then(|(output, driver)| self.drive(output, driver))
                .map(|()| None),
        };
        made.map_err(|misfit| {
            let (cause, help) = match misfit {
                Misfit::Unknown => (
                    "nothing tells what it does".to_owned(),
                    "give its module a body, or synthesize for no technology: `synth -flatten`",
                ),
                Misfit::Port(port) => (
                    format!("its port `{port}` is missing or has the wrong width"),
                    "run Yosys's `hierarchy -check` before `write_json`",
                ),
                Misfit::Conflict(net) => (
                    format!("it drives {}, which has another driver", outer.describe(net)),
                    "give the net one driver, or only tri-state ones",
                ),
            };
            let message = format!("the cell `{name}` of type `{kind}` is refused: {cause}");
            self.located(Diagnostic::error("refused_cell", message), cell).help(help)
        })
    }

    fn instance(
        &mut self,
        module: &'a Module,
        name: &str,
        mut ports: Ports,
    ) -> Result<Instance<'a>, Misfit> {
        let mut inner = Instance { module, prefix: format!("{name}."), nets: FxHashMap::default() };
        for (name, port) in module.ports.iter().sorted_by_key(|(_, port)| port.direction) {
            let nets = ports.0.remove(name.as_str()).unwrap_or_default();
            if !nets.is_empty() && nets.len() != port.bits.len() {
                return Err(Misfit::Port(name.clone()));
            }
            for (&bit, net) in port.bits.iter().zip(nets) {
                if !inner.bind(bit, net) && !bit.is_undefined() {
                    let value = Gate::buffer(self.net(&mut inner, bit));
                    self.drive(net, Driver::Always(Node::Gate(value)))?;
                }
            }
        }
        ports.0.into_keys().min().map_or(Ok(inner), |stray| Err(Misfit::Port(stray.to_owned())))
    }

    fn array(&mut self, name: &str, cell: &Cell, ports: &Ports) -> Result<(), Misfit> {
        let reads = arrays::translate(&mut self.design, name, &cell.attributes, ports)?;
        reads.into_iter().try_for_each(|(net, read)| self.drive(net, Driver::Always(read)))
    }

    fn drive(&mut self, output: Net, driver: Driver) -> Result<(), Misfit> {
        let net = self.inouts.get(&output).copied().unwrap_or(output);
        let shares = matches!(driver, Driver::Sometimes(_));
        let before = self.driven.insert(net, shares);
        if net.is_constant() || before.is_some_and(|others_share| !(shares && others_share)) {
            return Err(Misfit::Conflict(output));
        }
        self.design[net] = match driver {
            Driver::Always(node) => node,
            Driver::Sometimes(value) => {
                let others = self.design.add(self.design[net].clone());
                Node::Gate(Gate::new([others, value], |[others, value]| others | value))
            }
        };
        Ok(())
    }

    fn names(&mut self, instance: &Instance) {
        for (name, named) in &instance.module.netnames {
            let nets = named.bits.iter().map(|&bit| instance.known(bit).unwrap_or(Net::ZERO));
            // A flip-flop that drives an `inout` port is not the port's pin.
            let nets = nets.map(|net| self.inouts.get(&net).copied().unwrap_or(net)).collect_vec();
            let initial = nets.iter().zip(named.attributes.bits("init"));
            self.initially_high.extend(initial.filter(|&(_, high)| high).map(|(&net, _)| net));
            let is_whole = named.bits.iter().all(|&bit| instance.known(bit).is_some());
            if is_whole && !name.contains('$') && !named.attributes.is_set(COMPUTED) {
                self.design.registers.push((format!("{}{name}", instance.prefix), nets));
            }
        }
    }

    fn net(&mut self, instance: &mut Instance, bit: Bit) -> Net {
        match bit {
            Bit::Signal(number) => {
                *instance.nets.entry(number).or_insert_with(|| self.design.add_undriven())
            }
            Bit::Zero => Net::ZERO,
            Bit::One => Net::ONE,
            Bit::X | Bit::Z => self.design.add_undriven(),
        }
    }

    fn located(&self, diagnostic: Fault, cell: &Cell) -> Fault {
        let diagnostic = diagnostic.label(self.import.place, "");
        match cell.attributes.text("src") {
            Some(source) => {
                let source = source.replace("<stdin>", &self.import.path.to_string_lossy());
                diagnostic.note(format!("it comes from {source}"))
            }
            None => diagnostic,
        }
    }
}

impl Instance<'_> {
    /// Makes `bit` of this module be `net`, unless it is something already.
    fn bind(&mut self, bit: Bit, net: Net) -> bool {
        matches!(bit, Bit::Signal(number) if *self.nets.entry(number).or_insert(net) == net)
    }

    fn known(&self, bit: Bit) -> Option<Net> {
        match bit {
            Bit::Signal(number) => self.nets.get(&number).copied(),
            Bit::Zero => Some(Net::ZERO),
            Bit::One => Some(Net::ONE),
            Bit::X | Bit::Z => None,
        }
    }

    fn describe(&self, net: Net) -> String {
        let mut names = self.module.netnames.iter().filter(|(name, _)| !name.starts_with('$'));
        let found = names.find(|(_, it)| it.bits.iter().any(|&bit| self.known(bit) == Some(net)));
        found.map_or("a net".to_owned(), |(name, _)| format!("`{}{name}`", self.prefix))
    }
}
