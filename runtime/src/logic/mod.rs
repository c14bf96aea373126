//! Symbolic switch-level analysis: networks of contacts as Boolean functions of their coils.
//!
//! In a tick, a segment is powered if closed contacts and forward diodes lead to it from a source.
//! The coils that close the contacts are those of the tick before, so a tick has no feedback other
//! than through paths, and "some path conducts" is a formula of the coils and the sources.
//!
//! `networks` cuts the circuit into parts that can be solved in turn, and `elimination` solves each,
//! on a `mesh`. The formulas are [`Gate`]s in a structurally hashed [`Graph`], and `rebuild` shrinks
//! the small ones. `cone`, `table` and `formula` hold the cuts, truth tables and cofactors that
//! these share with the fast engine's steppers.

mod cone;
mod elimination;
mod formula;
mod gate;
mod graph;
mod mechanisms;
mod mesh;
mod networks;
mod rails;
mod rebuild;
mod table;

pub(crate) use cone::{Cone, Limits, Support, surely_equal_nearby};
pub(crate) use formula::{Argument, Formula};
pub(crate) use gate::used;
pub use gate::{Gate, Term, prune, reader_counts, simulate};
pub use graph::Graph;
pub(crate) use mechanisms::at_least;
pub(crate) use rails::zone;
pub(crate) use table::{MOST_VARIABLES, TruthTable, WideTable};
pub use table::{VARIABLES, cofactors};

use crate::{Circuit, Segment};

/// The budgets of elimination, in paths. The larger takes a few seconds, and less than a gigabyte.
const QUICK: usize = 200;
const THOROUGH: usize = 2_000_000;

/// What the formulas for a tick rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    /// Whether this coil was powered in the tick before.
    Coil(Segment),
    /// Whether this segment is a source in this tick: it is set, or a clock on it is high.
    Source(Segment),
    /// Whether the flood of a tangle reaches the [`Member`] that names this gate. Only
    /// [`Logic::with_tangles`] makes these.
    Member,
}

/// What some segments are in one tick, given the coils of the tick before and the sources.
#[derive(Clone, Debug)]
pub struct Logic {
    /// Each gate comes after its operands, the first is [`Gate::False`], and none is unused.
    /// Chains may be very long, so do not recurse on them.
    pub gates: Vec<Gate<Variable>>,
    /// Whether each wanted segment is powered, in the order asked for.
    pub outputs: Vec<Term>,
}

/// Formulas for a dense mesh grow with the cube of its size. Trees, ladders and buses never do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a mesh of contacts is too tangled to be written as Boolean logic")]
pub struct TooTangled {
    /// One of the mesh's segments.
    pub segment: Segment,
}

/// What is left of a switch network that was too dense to eliminate. It has to be flooded.
///
/// Its members' variables lie side by side among the gates, after all of its inputs.
#[derive(Clone, Debug, Default)]
pub struct Tangle {
    pub members: Vec<Member>,
    /// Power flows from one member to another while the term is true.
    pub paths: Vec<(u32, u32, Term)>,
}

impl Tangle {
    pub fn inputs(&self) -> impl Iterator<Item = Term> {
        let feeds = self.members.iter().map(|member| member.feed);
        feeds.chain(self.paths.iter().map(|&(.., conducts)| conducts))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub segment: Segment,
    /// Whether power enters the tangle here.
    pub feed: Term,
    /// The [`Variable::Member`] that stands for the result.
    pub powered: Term,
}

impl Logic {
    /// `inputs` are the segments that may be set. Those and the clocks' outputs are the only ones
    /// to appear in a [`Variable::Source`]. To step a circuit, ask for all of [`Circuit::coils`].
    pub fn new(
        circuit: &Circuit,
        inputs: &[Segment],
        wanted: &[Segment],
    ) -> Result<Self, TooTangled> {
        let (logic, tangles) = elimination::solve(circuit, inputs, wanted, THOROUGH);
        match tangles.first() {
            Some(tangle) => Err(TooTangled { segment: tangle.members[0].segment }),
            None => Ok(logic),
        }
    }

    /// Gives up early on dense meshes, where a flood is quicker than a formula.
    pub fn with_tangles(
        circuit: &Circuit,
        inputs: &[Segment],
        wanted: &[Segment],
    ) -> (Self, Vec<Tangle>) {
        elimination::solve(circuit, inputs, wanted, QUICK)
    }
}
