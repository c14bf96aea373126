//! Paths, values and conditions, as a program or an option gives them. They are read as source is.
//! Their errors are left with the compiler, so that one run shows those of all options together.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use relayc_compiler::{Fault, Reported, path, value, warning};
use relayc_runtime::{Engine, Place, Segment, Signal, SignalKind, indexed_name};
use relayc_syntax::ast::{Expr, ExprKind};
use relayc_verify::probe::{Probe, Scope, Watched};

use crate::{Design, Wires};

impl Design<'_> {
    /// Makes a source of `text`, under a `name` such as `--set`, and gives the places of its parts.
    pub fn argument(&mut self, name: &str, text: &str) -> impl Fn(Range<usize>) -> Place + use<> {
        let file = self.compiler.session.sources.add(name, text);
        move |range| Place { file, start: range.start as u32, end: range.end as u32 }
    }

    /// The expression at a place in an [argument](Self::argument), whose names are all known.
    pub fn expr(&mut self, place: Place) -> Result<Expr, Reported> {
        let Self { compiler, netlist, constants, .. } = self;
        let text = &compiler.session.sources.get(place.file).ok_or(Reported)?.text;
        let diagnostics = &mut compiler.session.diagnostics;
        let expr = relayc_syntax::parse_expr_in(text, place.range(), place.file, diagnostics)?;
        let module = compiler.top_module.expect("a circuit has been compiled");
        let no_locals = Default::default();
        let gathered =
            constants.gather(&mut compiler.scope(module), netlist.top_chip(), &no_locals, &expr);
        compiler.session.reported(gathered).map(|()| expr)
    }

    /// An argument that is one expression.
    pub fn read_expr(&mut self, name: &str, text: &str) -> Result<Expr, Reported> {
        let place = self.argument(name, text);
        self.expr(place(0..text.len()))
    }

    /// An argument that is one path. Its wires are named as it is written.
    pub fn read_wires(&mut self, name: &str, text: &str) -> Result<Wires, Reported> {
        let expr = self.read_expr(name, text)?;
        Ok(Wires { name: text.to_owned(), ..self.select(&expr)? })
    }

    pub fn select(&mut self, target: &Expr) -> Result<Wires, Reported> {
        let path::Wires { bus, shape, cable } =
            Rc::unwrap_or_clone(self.probe(|probe| probe.wires(target))?);
        let signal = Signal { kind: SignalKind::Alias, shape, wires: bus, cable };
        let name = self.compiler.session.sources.text(target.place);
        Ok(Wires::new(&self.netlist, name, signal, target.place))
    }

    /// Those that `--watch` names in `paths`, or else the top chip's outputs and lamps. A cable is
    /// shown by its fields.
    pub fn watches(&mut self, paths: &[String]) -> Vec<Wires> {
        use SignalKind::{Inout, Lamp, Out};
        if paths.is_empty() {
            return self.signals(&[Out, Inout, Lamp]);
        }
        let watch = |path: &String| {
            let mut wires = self.read_wires("--watch", path)?;
            if let Some(first) = wires.signal.wires.iter().next()
                && let (owner, wire) = self.netlist.top().owner_of_wire(first)
                && let mut signals = owner.chip.signals()
                && signals.any(|(.., it)| it.kind == Lamp && it.wires.position(wire).is_some())
            {
                wires.signal.kind = Lamp;
            }
            Ok::<_, Reported>(wires)
        };
        let watched = paths.iter().unique().flat_map(watch).collect_vec();
        watched.iter().flat_map(|it| self.fields(&it.name, &it.signal, it.place)).collect()
    }

    /// The top chip's signals of these kinds.
    pub fn signals(&self, kinds: &[SignalKind]) -> Vec<Wires> {
        let signals = self.netlist.top_chip().signals().filter(|it| kinds.contains(&it.2.kind));
        let named = signals.map(|(name, member, it)| (indexed_name(&name, &member.indices), it));
        named.flat_map(|(name, it)| self.fields(&name, it, Place::NOWHERE)).collect()
    }

    fn fields(&self, name: &str, signal: &Signal, place: Place) -> Vec<Wires> {
        let fields = signal.fields(name).into_iter();
        fields.map(|(name, it)| Wires::new(&self.netlist, &name, it, place)).collect()
    }

    /// Works something out that needs no wire's value.
    pub fn probe<T>(
        &mut self,
        work: impl FnOnce(&mut Probe) -> value::Outcome<T>,
    ) -> Result<T, Reported> {
        let outcome = work(&mut self.scope().probe(None));
        self.compiler.session.reported(outcome)
    }

    /// Tells whether `condition` held in the last tick. It makes `engine` watch `segments`, and all
    /// that could change the answer.
    pub fn observer<'a>(
        &'a self,
        condition: Option<&'a Expr>,
        engine: &mut dyn Engine,
        segments: Vec<Segment>,
    ) -> impl FnMut(&mut dyn Engine) -> value::Outcome<bool> + use<'a> {
        let (mut scope, mut watched) = (self.scope(), Watched::new(engine, segments));
        move |engine| condition.map_or(Ok(false), |it| scope.holds(it, engine, &mut watched))
    }

    fn scope(&self) -> Scope<'_> {
        Scope::new(&self.netlist, &self.constants, self.compiler.session.limits, 0)
    }

    /// What a preset of `target` means. An imported `output reg q` is a port, fed by the relays `q_reg`.
    pub fn register_behind(&self, mut target: Expr) -> Expr {
        let top = self.netlist.top_chip();
        if let ExprKind::Name(name) = &mut target.kind
            && let register = format!("{name}_reg").into()
            && self.compiler.timing(top).is_some()
            && top.signal(*name).is_some_and(|port| port.kind == SignalKind::Out)
            && top.signal(register).is_some()
        {
            *name = register;
        }
        target
    }

    /// Warns if a 1 among `presets`, which were asked for at `place`, would be lost.
    pub fn check_coils(&mut self, presets: &[(Segment, bool)], place: Place) {
        let circuit = self.netlist.circuit().clone();
        let remembering = circuit.remembering();
        if presets.iter().any(|(segment, on)| *on && !remembering(*segment)) {
            self.report(
                warning!("preset_without_coil", "this presets a wire that has no coil")
                    .label(place, "only a coil remembers the tick before")
                    .help("name the relay that holds this wire, or drive an input with `--set`"),
            );
        }
    }

    pub fn report(&mut self, diagnostic: Fault) -> Reported {
        self.compiler.session.diagnostics.report(diagnostic)
    }
}
