//! Expressions over a running circuit, as tests and the command line write them.

use std::rc::Rc;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256StarStar;
use relayc_compiler::path::{self, Path, Shape, Wires};
use relayc_compiler::value::{self, Context, Failure, Integer, Outcome, Value};
use relayc_compiler::{Constants, Fault, Limits, error};
use relayc_runtime::{Bus, Engine, Mechanism, Name, Netlist, Place, Segment};
use relayc_syntax::ast::{Expr, ExprKind, Ident, Text};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Names;

/// A path, and the wires that it names.
pub type Reading = (Rc<Path>, Rc<Wires>);

/// The variables of a test, and what it has looked at.
pub struct Scope<'a> {
    pub netlist: &'a Netlist,
    constants: &'a Constants,
    /// The innermost last.
    pub variables: Vec<(Name, Value)>,
    /// The wires that have been read since this was last cleared.
    pub readings: Vec<Reading>,
    /// What the path that starts at each place last was, and named. A loop looks it up only once.
    found: FxHashMap<Place, Reading>,
    pub(crate) progress: Progress,
    step_limit: u64,
}

/// All that evaluating uses up.
#[derive(Clone)]
pub(crate) struct Progress {
    random: Xoshiro256StarStar,
    pub steps: u64,
}

impl<'a> Scope<'a> {
    pub fn new(netlist: &'a Netlist, constants: &'a Constants, limits: Limits, seed: u64) -> Self {
        let progress = Progress { random: Xoshiro256StarStar::seed_from_u64(seed), steps: 0 };
        let (variables, readings, found) = Default::default();
        Self { netlist, constants, variables, readings, found, progress, step_limit: limits.steps }
    }

    /// Its place among the variables.
    pub(crate) fn variable(&self, name: Name) -> Option<usize> {
        self.variables.iter().rposition(|variable| variable.0 == name)
    }

    /// From one to 64 bits.
    #[inline]
    pub(crate) fn random_word(&mut self, bits: u32) -> u64 {
        self.progress.random.next_u64() & u64::MAX >> (u64::BITS - bits)
    }

    /// With no engine, wires have a shape but no value.
    pub fn probe<'p>(&'p mut self, engine: Option<&'p mut dyn Engine>) -> Probe<'p, 'a> {
        Probe { scope: self, engine }
    }

    /// Looks `path` up, and adds it to the readings.
    pub(crate) fn select(&mut self, path: &Path) -> Outcome<Rc<Wires>> {
        let found = match self.found.get(&path.root.place).filter(|found| *found.0 == *path) {
            Some(found) => found.clone(),
            None => {
                let wires = path::select(self.netlist.top_chip(), path, &[])?;
                let found = (Rc::new(path.clone()), Rc::new(wires));
                self.found.insert(path.root.place, found.clone());
                found
            }
        };
        let wires = found.1.clone();
        self.readings.push(found);
        Ok(wires)
    }

    /// The limit on steps holds between one tick and the next.
    pub fn renew_steps(&mut self) {
        self.progress.steps = 0;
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
        for (_, wires) in &self.readings {
            for run in wires.bus.runs().filter(|&run| watched.runs.insert(run)) {
                watched.segments.extend(self.netlist.segments_from(run.0, run.1));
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
    pub(crate) scope: &'p mut Scope<'a>,
    pub(crate) engine: Option<&'p mut dyn Engine>,
}

impl Probe<'_, '_> {
    /// The wires that `expr` names: a path, or a list of them.
    pub fn wires(&mut self, expr: &Expr) -> Outcome<Rc<Wires>> {
        if let ExprKind::List(list) = &expr.kind {
            let mut bus = Bus::default();
            for item in &list.items {
                bus.append(&self.wires(item)?.bus);
            }
            return Ok(Rc::new(bus.into()));
        }
        let path = Path::of(self, expr)?.ok_or_else(|| {
            error!("not_a_wire", "wires belong here")
                .label(expr.place, "this is a value")
                .help("write a path such as `cpu.acc[0..4]`, or a list of paths")
        })?;
        self.scope.select(&path)
    }

    /// The wires of `target`, and their levels in `value`, the first in the lowest bit.
    pub fn assignment(&mut self, target: &Expr, value: &Expr) -> Outcome<(Rc<Wires>, Integer)> {
        let given = value::evaluate(self, value)?;
        self.assign(target, &given, value.place)
    }

    /// The same for a value that has been worked out, from the expression at `place`.
    pub(crate) fn assign(
        &mut self,
        target: &Expr,
        given: &Value,
        place: Place,
    ) -> Outcome<(Rc<Wires>, Integer)> {
        let wires = self.wires(target)?;
        path::check_not_ground(self.scope.netlist, &wires.bus, target.place)?;
        let levels = levels(given, &wires.shape, place).map_err(|fault| {
            fault.label(target.place, format!("this is {}", path::describe(&wires.shape)))
        })?;
        Ok((wires, levels))
    }

    /// The same for `set`, whose wires must be able to carry power.
    pub fn setting(&mut self, target: &Expr, value: &Expr) -> Outcome<(Rc<Wires>, Integer)> {
        let (wires, levels) = self.assignment(target, value)?;
        check_settable(self.scope.netlist, &wires.bus, target.place)?;
        Ok((wires, levels))
    }
}

/// Which wires of this `shape` are 1 while they hold `value`.
pub(crate) fn levels(value: &Value, shape: &[u32], place: Place) -> Result<Integer, Fault> {
    let width = shape.iter().product();
    if let Value::Integer(integer) | Value::Bits(integer, _) = value {
        value::check_fit(integer, width, place)?;
        return Ok(integer.clone());
    }
    let mut levels = vec![false; width as usize];
    value.ones_in(shape, place)?.into_iter().for_each(|bit| levels[bit as usize] = true);
    Ok(Integer::from_bits(levels))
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
    let (mut runs, mut run) = (wires.bus.runs(), &[][..]);
    // So many more wires, at most 64.
    let mut next_word = |count: usize| {
        let (mut word, mut filled) = (0, 0);
        while filled < count {
            if run.is_empty() {
                let (first, width) = runs.next().expect("the shape fits the bus");
                run = netlist.segments_from(first, width);
            }
            let (now, later) = run.split_at(run.len().min(count - filled));
            word |= engine.word(now) << filled;
            (run, filled) = (later, filled + now.len());
        }
        word
    };
    Value::of_wires(&wires.shape, &mut |width| {
        let counts = (0..width).step_by(64).map(|bit| (width - bit).min(64) as usize);
        Integer::from_words(counts.map(&mut next_word))
    })
}

impl Context for Probe<'_, '_> {
    #[inline]
    fn constant(&mut self, Ident { name, .. }: Ident) -> Outcome<Option<Value>> {
        let variable = self.scope.variable(name).map(|place| &self.scope.variables[place].1);
        Ok(variable.or_else(|| self.scope.constants.named.get(&name)).cloned())
    }

    fn read(&mut self, path: &Path) -> Outcome<Value> {
        let wires = self.scope.select(path)?;
        let engine = self.engine.as_deref_mut().ok_or_else(|| {
            error!("not_a_constant", "`{path}` is a wire, and has no value yet")
                .label(path.place(), "a number or a constant belongs here")
        })?;
        Ok(read(self.scope.netlist, engine, &wires))
    }

    fn shape(&mut self, path: &Path) -> Outcome<Shape> {
        Ok(path::select(self.scope.netlist.top_chip(), path, &[])?.shape)
    }

    fn load(&mut self, file: &Text) -> Outcome<Value> {
        self.scope.constants.loaded.get(&file.place).cloned().ok_or(Failure::Reported)
    }

    fn random(&mut self, bits: u32, _: Place) -> Outcome<Integer> {
        let counts = (0..bits).step_by(64).map(|bit| (bits - bit).min(u64::BITS));
        Ok(Integer::from_words(counts.map(|count| self.scope.random_word(count))))
    }

    #[inline]
    fn spend(&mut self, steps: u64, place: Place) -> Outcome<()> {
        let Scope { progress: Progress { steps: spent, .. }, step_limit, .. } = self.scope;
        *spent = spent.saturating_add(steps);
        if spent <= step_limit { Ok(()) } else { Err(out_of_steps(*step_limit, place).into()) }
    }
}

#[cold]
fn out_of_steps(step_limit: u64, place: Place) -> Fault {
    error!("step_limit", "this takes more than the limit of {step_limit} steps")
        .label(place, "the steps ran out here")
        .help("check the bounds of loops; if they are right, raise `--max-steps`")
}
