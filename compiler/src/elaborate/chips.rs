//! The chips built so far, and those under way.

use std::sync::Arc;

use itertools::Itertools;
use relayc_runtime::{Chip, Drive, Name, Place, SignalKind, Wire};
use relayc_syntax::ast::{ChipName, ExprKind, ItemKind};
use relayc_syntax::with_stack;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{elaborate, text};
use crate::modules::{Definition, FileScope, ItemId};
use crate::value::{self, Failure, Outcome, Value};
use crate::{Claim, Spec};
use crate::{Fault, Limits, Reported, Sources, error};

/// What a chip of its own costs, so that a recursion that makes new ones runs out of steps before
/// the machine runs out of memory.
const STEPS_A_CHIP: u64 = 300;

#[derive(Default)]
pub(crate) struct Chips {
    /// `None` while it is under way.
    by_arguments: FxHashMap<(ItemId, Vec<Value>), Option<Attempt>>,
    by_address: FxHashMap<usize, Arc<Built>>,
    /// The chips under way, outermost first.
    trail: Vec<Use>,
    /// The chips whose text has been checked.
    checked: FxHashSet<ItemId>,
    /// Until any chip has a latching relay, no link needs to be checked for one.
    pub(super) have_latches: bool,
}

type Attempt = Result<Arc<Built>, Reported>;

/// A chip, with what the compiler knows beyond what a netlist holds.
pub(crate) struct Built {
    pub chip: Arc<Chip>,
    pub inputs: Vec<Name>,
    /// Wires that an integer holds at 0.
    pub tied: Vec<Wire>,
    pub specs: Vec<Spec>,
    pub claims: Vec<Arc<Claim>>,
    /// It has no errors, and neither has any chip inside it.
    pub sound: bool,
}

struct Use {
    chip: String,
    place: Place,
    loop_values: String,
}

impl Built {
    pub(super) fn of(chip: Arc<Chip>) -> Self {
        let inputs = chip.ports().filter(|(_, port)| port.kind == SignalKind::In);
        let inputs = inputs.map(|(name, _)| name).collect();
        Self { chip, inputs, tied: Vec::new(), specs: Vec::new(), claims: Vec::new(), sound: true }
    }
}

impl Chips {
    pub fn about(&self, chip: &Chip) -> Option<&Arc<Built>> {
        self.by_address.get(&std::ptr::from_ref(chip).addr())
    }

    fn keep(&mut self, built: Built) -> Arc<Built> {
        let built = Arc::new(built);
        self.by_address.insert(Arc::as_ptr(&built.chip).addr(), built.clone());
        built
    }

    /// Builds the chip that `name` means in `file`.
    pub fn named(&mut self, file: &mut FileScope, name: &ChipName) -> Result<Arc<Chip>, Reported> {
        let chip = self.named_alone(file, name)?;
        if file.module().sound { Ok(chip) } else { Err(Reported) }
    }

    /// The same, whatever is wrong with the other files that `file` uses.
    pub fn named_alone(
        &mut self,
        file: &mut FileScope,
        name: &ChipName,
    ) -> Result<Arc<Chip>, Reported> {
        if self.trail.is_empty() {
            file.session.budget.renew();
        }
        let built = with_stack(|| {
            let definition = file.chip_definition(name)?;
            let arguments = name.arguments.iter().map(|argument| value::evaluate(file, argument));
            let arguments = arguments.collect::<Outcome<_>>()?;
            self.build(file, definition, arguments, name, String::new)
        });
        let built = file.session.reported(built)?;
        let is_home_sound = match file.module().definition(name.name.name) {
            Some(Definition::Chip(id)) => file.modules[id.module].sound,
            _ => true,
        };
        if built.sound && is_home_sound { Ok(built.chip.clone()) } else { Err(Reported) }
    }

    /// Reports unknown names and unused wires, if this item of `file` is a chip and this is the first time.
    pub fn check_text(&mut self, file: &mut FileScope, index: usize) -> Result<(), Reported> {
        match &file.module().syntax.clone().items[index].kind {
            ItemKind::Chip(chip) if self.checked.insert(ItemId { module: file.id, index }) => {
                text::check(file, chip)
            }
            _ => Ok(()),
        }
    }

    /// `name` is where the chip is used, and `loop_values` describes the loops around that.
    pub(super) fn build(
        &mut self,
        file: &mut FileScope,
        definition: Definition,
        arguments: Vec<Value>,
        name: &ChipName,
        loop_values: impl FnOnce() -> String,
    ) -> Outcome<Arc<Built>> {
        let id = match definition {
            Definition::Chip(id) => id,
            Definition::Finished(chip) => {
                let known = self.about(&chip).cloned();
                return Ok(known.unwrap_or_else(|| {
                    let mut all = chip.definitions().into_iter().flat_map(|it| &it.actuators);
                    self.have_latches |= all.any(|it| matches!(it.drive, Drive::Latching { .. }));
                    self.keep(Built::of(chip.clone()))
                }));
            }
            Definition::Constant(_) | Definition::Cable(_) | Definition::Broken => {
                return Err(Failure::Reported);
            }
        };
        let key = (id, arguments);
        let (built, depth) = match self.by_arguments.get(&key) {
            Some(Some(built)) => {
                (Some(built.clone()?), built.as_ref().map_or(0, |it| it.chip.depth))
            }
            Some(None) => return Err(endless(name).into()),
            None => (None, 0),
        };
        if self.trail.len() + depth as usize > Limits::CHIP_DEPTH {
            return Err(file.session.give_up(too_deep(name)));
        }
        if let Some(built) = built {
            return Ok(built);
        }
        file.session.spend(STEPS_A_CHIP, name.place)?;
        let file = &mut file.enter(id.module);
        let syntax = file.module().syntax.clone();
        let ItemKind::Chip(text) = &syntax.items[id.index].kind else {
            unreachable!("it was defined by one")
        };
        let title = title(text.name.name, name, &key.1);
        self.by_arguments.insert(key.clone(), None);
        self.trail.push(Use { chip: title.clone(), place: name.place, loop_values: loop_values() });
        let built = with_stack(|| elaborate(file, self, text, title, &key.1));
        self.trail.pop();
        let built = file.session.reported(built);
        let is_well_written = self.check_text(file, id.index).is_ok();
        let built =
            built.map(|built| self.keep(Built { sound: built.sound && is_well_written, ..built }));
        self.by_arguments.insert(key, Some(built.clone()));
        Ok(built?)
    }

    /// Adds the way that led to a fault: the loops around it, and the chips around those.
    pub(super) fn with_trail(
        &self,
        sources: &Sources,
        mut fault: Fault,
        loop_values: &str,
    ) -> Fault {
        /// Of a long trail, so many uses are shown at each end.
        const ENDS: usize = 3;
        if !loop_values.is_empty() {
            fault = fault.note(format!("with {loop_values}"));
        }
        let trail = &self.trail;
        for (level, Use { chip, place, loop_values }) in trail.iter().rev().enumerate() {
            let is_plain_top = level + 1 == trail.len() && !chip.contains('<');
            if is_plain_top && level == 0 {
                break;
            } else if level < ENDS || level + ENDS >= trail.len() {
                let at = sources.location(*place).filter(|_| !is_plain_top);
                let at = at.map_or(String::new(), |at| format!(", used at {at}"));
                let with = if loop_values.is_empty() { "" } else { " with " };
                fault = fault.note(format!("in `{chip}`{at}{with}{loop_values}"));
            } else if level == ENDS {
                fault = fault.note(format!(
                    "in {} more",
                    crate::plural((trail.len() - 2 * ENDS) as u64, "chip")
                ));
            }
        }
        fault
    }
}

/// Such as `Adder<8>`. A list goes by its name, if it has one.
fn title(chip: Name, written: &ChipName, arguments: &[Value]) -> String {
    if arguments.is_empty() {
        return chip.to_string();
    }
    let mut shown =
        arguments.iter().zip(&written.arguments).map(|(value, expr)| match (value, &expr.kind) {
            (Value::List(_), ExprKind::Name(name)) => name.to_string(),
            _ => value.to_string(),
        });
    format!("{chip}<{}>", shown.join(", "))
}

const BASE_CASE: &str =
    "a recursive chip needs an `if` that ends it, and arguments that move towards it";

fn endless(name: &ChipName) -> Fault {
    error!("endless_recursion", "`{}` contains itself without end", name.name.name)
        .label(name.place, "it is already being built with these arguments")
        .help(BASE_CASE)
}

fn too_deep(name: &ChipName) -> Fault {
    error!("depth_limit", "chips may be nested at most {} deep", Limits::CHIP_DEPTH)
        .label(name.place, "this one is deeper")
        .help(BASE_CASE)
}
