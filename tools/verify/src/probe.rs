//! Expressions over a running circuit, as tests and the command line write them.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256StarStar;
use relayc_compiler::path::{self, Path, Shape, Wires};
use relayc_compiler::value::{self, Context, Failure, Integer, Outcome, Value};
use relayc_compiler::{Constants, Fault, Limits, error};
use relayc_runtime::{Bus, Engine, Mechanism, Name, Netlist, Place, Segment};
use relayc_syntax::ast::{Expr, ExprKind, Ident, Text};
use rustc_hash::FxHashSet;

use crate::Names;

/// The variables of a test, and what it has looked at.
pub struct Scope<'a> {
    pub netlist: &'a Netlist,
    constants: &'a Constants,
    /// The innermost last.
    pub variables: Vec<(Name, Value)>,
    /// The wires that have been read since this was last cleared.
    pub readings: Vec<(Path, Wires)>,
    random: Xoshiro256StarStar,
    step_limit: u64,
    steps: u64,
}

impl<'a> Scope<'a> {
    pub fn new(netlist: &'a Netlist, constants: &'a Constants, limits: Limits, seed: u64) -> Self {
        let random = Xoshiro256StarStar::seed_from_u64(seed);
        let (variables, readings) = (Vec::new(), Vec::new());
        Self { netlist, constants, variables, readings, random, step_limit: limits.steps, steps: 0 }
    }

    /// With no engine, wires have a shape but no value.
    pub fn probe<'p>(&'p mut self, engine: Option<&'p mut dyn Engine>) -> Probe<'p, 'a> {
        Probe { scope: self, engine }
    }

    /// The limit on steps holds between one tick and the next.
    pub fn renew_steps(&mut self) {
        self.steps = 0;
    }

    /// Whether `condition` held in the last tick. The answer stands until one of the segments that
    /// it read changes, so `engine` is made to watch these too, with the rest of `watched`.
    pub fn holds(
        &mut self,
        condition: &Expr,
        engine: &mut dyn Engine,
        watched: &mut Watched,
    ) -> Outcome<bool> {
        self.readings.clear();
        self.renew_steps();
        let holds = value::truth(&mut self.probe(Some(engine)), condition)?;
        let known = watched.segments.len();
        for (_, Wires { bus, .. }) in &self.readings {
            for run in bus.runs().filter(|&run| watched.runs.insert(run)) {
                watched.segments.extend(self.netlist.segments(&Bus::consecutive(run.0, run.1)));
            }
        }
        if !holds && watched.segments.len() > known {
            engine.watch(&watched.segments);
        }
        Ok(holds)
    }
}

/// See [`Scope::holds`].
#[derive(Debug)]
pub struct Watched {
    segments: Vec<Segment>,
    runs: FxHashSet<(relayc_runtime::Wire, u32)>,
}

impl Watched {
    /// Makes `engine` watch `segments`.
    pub fn new(engine: &mut dyn Engine, segments: Vec<Segment>) -> Self {
        engine.watch(&segments);
        Self { segments, runs: FxHashSet::default() }
    }
}

/// A [`Scope`] at one tick.
pub struct Probe<'p, 'a> {
    scope: &'p mut Scope<'a>,
    engine: Option<&'p mut dyn Engine>,
}

impl Probe<'_, '_> {
    /// The wires that `expr` names: a path, or a list of them.
    pub fn wires(&mut self, expr: &Expr) -> Outcome<Wires> {
        if let ExprKind::List(list) = &expr.kind {
            let mut bus = Bus::default();
            for item in &list.items {
                bus.append(&self.wires(item)?.bus);
            }
            return Ok(bus.into());
        }
        let path = Path::of(self, expr)?.ok_or_else(|| {
            error!("not_a_wire", "wires belong here")
                .label(expr.place, "this is a value")
                .help("write a path such as `cpu.acc[0..4]`, or a list of paths")
        })?;
        let wires = self.select(&path)?;
        self.scope.readings.push((path, wires.clone()));
        Ok(wires)
    }

    /// The wires of `target`, and which of them are 1 in `value`.
    pub fn assignment(&mut self, target: &Expr, value: &Expr) -> Outcome<(Wires, Vec<bool>)> {
        let given = value::evaluate(self, value)?;
        let wires = self.wires(target)?;
        path::check_not_ground(self.scope.netlist, &wires.bus, target.place)?;
        let levels = levels(&given, &wires, value.place).map_err(|fault| {
            fault.label(target.place, format!("this is {}", path::describe(&wires.shape)))
        })?;
        Ok((wires, levels))
    }

    /// The same for `set`, whose wires must be able to carry power.
    pub fn setting(&mut self, target: &Expr, value: &Expr) -> Outcome<(Wires, Vec<bool>)> {
        let (wires, levels) = self.assignment(target, value)?;
        check_settable(self.scope.netlist, &wires.bus, target.place)?;
        Ok((wires, levels))
    }

    fn select(&self, path: &Path) -> Outcome<Wires> {
        Ok(path::select(self.scope.netlist.top_chip(), path, &[])?)
    }
}

/// Which of `wires` are 1 while they hold `value`.
fn levels(value: &Value, wires: &Wires, place: Place) -> Result<Vec<bool>, Fault> {
    let width = wires.bus.width();
    // A list of its ones would take a branch on each bit, which is hard to foresee.
    if let Value::Integer(integer) | Value::Bits(integer, _) = value {
        value::check_fit(integer, width, place)?;
        return Ok((0..width).map(|bit| integer.bit(bit.into())).collect());
    }
    let mut levels = vec![false; width as usize];
    value.ones_in(&wires.shape, place)?.into_iter().for_each(|bit| levels[bit as usize] = true);
    Ok(levels)
}

/// No power flows through the state of a timed or latching relay, so it cannot be a source.
pub fn check_settable(netlist: &Netlist, wires: &Bus, place: Place) -> Result<(), Fault> {
    path::check_not_ground(netlist, wires, place)?;
    let circuit = netlist.circuit();
    if circuit.mechanisms.is_empty() {
        return Ok(());
    }
    let Some(relay) = wires.iter().find_map(|it| circuit.mechanism_of(netlist.segment(it))) else {
        return Ok(());
    };
    let names = Names::new(netlist, relay.coils().chain([relay.armature()]));
    let name = names.name(relay.armature());
    let (kind, coils) = match *relay {
        Mechanism::Timed(_) => ("timed", format!("set its coil `{name}`")),
        Mechanism::Latching { set, reset, .. } => {
            let [set, reset] = [set, reset].map(|coil| names.name(coil));
            ("latching", format!("power `{set}` to set it or `{reset}` to reset it"))
        }
    };
    Err(error!("not_settable", "the state of the {kind} relay `{name}` cannot be set")
        .label(place, "this is no wire, and takes no power")
        .help(format!("{coils}, or overwrite the state with a preset")))
}

/// What `wires` held in the last tick.
pub fn read(netlist: &Netlist, engine: &mut dyn Engine, wires: &Wires) -> Value {
    let mut levels = wires.bus.iter().map(|wire| engine.powered(netlist.segment(wire)));
    Value::of_wires(&wires.shape, &mut levels)
}

impl Context for Probe<'_, '_> {
    fn constant(&mut self, Ident { name, .. }: Ident) -> Outcome<Option<Value>> {
        let variable = self.scope.variables.iter().rfind(|variable| variable.0 == name);
        Ok(variable
            .map(|(_, value)| value)
            .or_else(|| self.scope.constants.named.get(&name))
            .cloned())
    }

    fn read(&mut self, path: &Path) -> Outcome<Value> {
        let wires = self.select(path)?;
        let engine = self.engine.as_deref_mut().ok_or_else(|| {
            error!("not_a_constant", "`{path}` is a wire, and has no value yet")
                .label(path.place(), "a number or a constant belongs here")
        })?;
        let value = read(self.scope.netlist, engine, &wires);
        self.scope.readings.push((path.clone(), wires));
        Ok(value)
    }

    fn shape(&mut self, path: &Path) -> Outcome<Shape> {
        Ok(self.select(path)?.shape)
    }

    fn load(&mut self, file: &Text) -> Outcome<Value> {
        self.scope.constants.loaded.get(&file.place).cloned().ok_or(Failure::Reported)
    }

    fn random(&mut self, bits: u32, _: Place) -> Outcome<Integer> {
        if (1..=u64::BITS).contains(&bits) {
            return Ok((self.scope.random.next_u64() & u64::MAX >> (u64::BITS - bits)).into());
        }
        let words = std::iter::repeat_with(|| self.scope.random.next_u64());
        let levels = words.flat_map(|word| (0..64).map(move |bit| word >> bit & 1 == 1));
        Ok(Integer::from_bits(levels.take(bits as usize)))
    }

    fn spend(&mut self, steps: u64, place: Place) -> Outcome<()> {
        let Scope { steps: spent, step_limit, .. } = self.scope;
        *spent = spent.saturating_add(steps);
        if spent <= step_limit {
            return Ok(());
        }
        let error = error!("step_limit", "this takes more than the limit of {step_limit} steps")
            .label(place, "the steps ran out here");
        Err(error.help("check the bounds of loops; if they are right, raise `--max-steps`").into())
    }
}
