//! From a chip's text and arguments to a [`Chip`].
//!
//! The body is walked twice: once to declare every name, so that order never matters, and once to
//! connect them.

mod chips;
mod clock;
mod condition;
mod declare;
mod formula;
mod instance;
mod links;
mod relays;
mod scope;
mod shunts;
mod spec;
mod text;
mod walk;
mod wires;

use std::rc::Rc;
use std::sync::Arc;

use relayc_runtime::{ChipBuilder, Name, Place, TooLarge, Wire};
use relayc_syntax::ast::{self, Binding};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Diagnostics;
use crate::modules::{FileScope, declared_twice, defined_by_itself};
use crate::names::Outline;
use crate::value::{Failure, Outcome, Value};
use scope::Scope;
use walk::Pass;

pub(crate) use chips::{Built, Chips};
pub(crate) use clock::clock_pattern;
pub(crate) use links::supply_on_ground;

/// The state of building one chip.
struct Elaborator<'a, 'f> {
    file: FileScope<'a, 'f>,
    chips: &'a mut Chips,
    outline: &'a Outline<'a>,
    builder: ChipBuilder,
    scope: Rc<Scope<'a>>,
    /// Aliases wait until all else is declared, or until they are needed. `None` while they are.
    aliases: FxHashMap<Name, Option<Vec<Postponed<'a>>>>,
    /// In step with the builder's children.
    children: Vec<Arc<Built>>,
    formulas: formula::Formulas,
    tied: Vec<Wire>,
    /// The chip's own latching relays, each with the place of its declaration.
    latches: FxHashMap<Wire, Place>,
    specs: Vec<crate::Spec>,
    claims: Vec<std::sync::Arc<crate::Claim>>,
    /// Names whose declaration failed. Their uses are not errors of their own.
    broken_names: FxHashSet<Name>,
    /// Statements that failed, by their start. Later turns of a loop pass over them.
    broken_statements: FxHashSet<u32>,
    sound: bool,
}

/// An alias, with the turn of the loops that it stands in.
type Postponed<'a> = (Rc<Scope<'a>>, &'a Binding);

/// Fails only where there is no chip to check its users against.
fn elaborate(
    file: &mut FileScope,
    chips: &mut Chips,
    chip: &ast::Chip,
    name: String,
    arguments: &[Value],
) -> Outcome<Built> {
    let outline = Outline::of(chip);
    let mut this = Elaborator {
        builder: ChipBuilder::new(name, chip.name.place, file.session.limits.parts),
        scope: Scope::of_chip(outline.block(&chip.body), arguments),
        sound: file.module().sound,
        file: file.enter(file.id),
        chips,
        outline: &outline,
        aliases: FxHashMap::default(),
        children: Vec::new(),
        formulas: formula::Formulas::default(),
        tied: Vec::new(),
        latches: FxHashMap::default(),
        specs: Vec::new(),
        claims: Vec::new(),
        broken_names: FxHashSet::default(),
        broken_statements: FxHashSet::default(),
    };
    this.builder.role(chip.role.clone());
    for port in &chip.ports {
        let declared = this.declare_wires(port).and_then(|()| this.add_actuator(port));
        this.settle_declaration(port.name.name, declared);
    }
    let has_ports = this.broken_names.is_empty();
    this.walk(&chip.body, Pass::Declare);
    this.declare_aliases();
    this.walk(&chip.body, Pass::Connect);
    this.assume_in_specs();
    let Elaborator { builder, tied, specs, claims, sound, .. } = this;
    if !has_ports || file.session.budget.exhausted {
        return Err(Failure::Reported);
    }
    let finished =
        builder.finish().map_err(|cause| file.session.too_large(cause, chip.name.place))?;
    Ok(Built { tied, specs, claims, sound, ..Built::of(finished) })
}

impl Elaborator<'_, '_> {
    /// Reports a failure, with the loop values and instances that led to it.
    fn fail(&mut self, failure: Failure) {
        self.sound = false;
        if let Failure::Fault(mut fault) = failure {
            if self.file.session.diagnostics.error_count() < Diagnostics::KEPT {
                let loop_values = self.scope.loop_values(&self.outline.locals);
                fault = self.chips.with_trail(&self.file.session.sources, fault, &loop_values);
            }
            self.file.session.diagnostics.report(fault);
        }
    }

    fn within_limit<T>(&mut self, result: Result<T, TooLarge>, place: Place) -> Outcome<T> {
        result.map_err(|cause| self.file.session.too_large(cause, place))
    }

    fn room_for(&mut self, parts: u64, place: Place) -> Outcome<()> {
        self.within_limit(self.builder.room_for(parts), place)
    }
}
