//! One instance, as a lit ladder or board, with a list of its wires.
//!
//! Its chip is laid out as a circuit of its own, so that the picture has the names that the chip's
//! author wrote. Each wire and contact of that is lit as its counterpart in the whole circuit is.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use relayc_compiler::board::{Drawing, is_board};
use relayc_compiler::{Compiler, Sources};
use relayc_hardware::draw::{self, Canvas, Ladder, Lighting, Target};
use relayc_runtime::{Chip, Contact, Instance, Netlist, Place, Segment, Wire, indexed_name};
use relayc_simulation::{Design, Wires};
use relayc_verify::why::Moment;

use super::front::hexadecimal;
use super::protocol::{self, Lit, Spot};
use super::sources::location;
use super::{WIDEST_VALUE, tree};
use crate::live::Live;

const MOST_WIRES: usize = 300;
/// A larger board is for the board editor, which sends only what is in view.
const MOST_CELLS: usize = 10_000;

pub struct Diagram {
    pub shown: Rc<protocol::Instance>,
    pub wires: Vec<Wires>,
    picture: Option<Picture>,
}

struct Picture {
    form: Form,
    own: Arc<Netlist>,
    /// For each segment of that, the one of the whole circuit.
    segments: Vec<Segment>,
    /// The same for its own contacts, each both ways round.
    contacts: HashMap<Contact, u32>,
}

enum Form {
    Ladder(Ladder),
    Board(Box<Drawing>),
}

impl Diagram {
    /// Of the instance that is [nearest](tree::nearest) to `names`. `compiler` is a new one.
    pub fn new(design: &Design, names: &[String], compiler: Compiler) -> Self {
        let (netlist, sources) = (&design.netlist, &design.compiler.session.sources);
        let instance = tree::nearest(netlist, names);
        let listed = instance.chip.signals().take(MOST_WIRES).map(|(name, member, signal)| {
            let mut signal = signal.clone();
            signal.wires = signal.wires.shifted(instance.offset.wires);
            Wires::new(netlist, &indexed_name(&name, &member.indices), signal, Place::NOWHERE)
        });
        let wires = Vec::from_iter(listed);
        let wire = |it: &Wires| {
            let kind = format!("{:?}", it.signal.kind).to_lowercase();
            protocol::Wire { name: it.name.clone(), kind, width: it.width() }
        };
        let picture = Picture::new(netlist, &instance, board_of(instance.chip, sources, compiler));
        let shown = protocol::Instance {
            path: names[..instance.ancestors().count() - 1].to_vec(),
            chip: instance.chip.name.clone(),
            at: location(sources, instance.chip.place),
            wires: wires.iter().map(wire).collect(),
            hidden: instance.chip.signals().count() - wires.len(),
            spots: picture.as_ref().map_or(Vec::new(), Picture::spots),
            refusal: picture.as_ref().err().cloned(),
        };
        Self { shown: Rc::new(shown), wires, picture: picture.ok() }
    }

    pub fn lit(&self, live: &mut Live) -> Lit {
        let values = self.wires.iter().map(|wires| {
            (wires.width() <= WIDEST_VALUE).then(|| hexadecimal(&wires.read(live.engine.as_mut())))
        });
        let values = values.collect();
        Lit { values, svg: self.picture.as_ref().map(|it| draw::svg(&it.lit(live))) }
    }
}

/// A board is compiled again for its drawing, which gives its wires the same numbers.
fn board_of(chip: &Chip, sources: &Sources, mut compiler: Compiler) -> Option<Drawing> {
    let source = sources.get(chip.place.file).filter(|it| is_board(it.name.as_str().as_ref()))?;
    let drawing = compiler.drawing(source.name.as_str().as_ref(), source.text.clone()).ok()?;
    (drawing.chip.size == chip.size).then_some(drawing)
}

impl Picture {
    fn new(
        whole: &Arc<Netlist>,
        instance: &Instance,
        board: Option<Drawing>,
    ) -> Result<Self, String> {
        let own = match &instance.parent {
            Some((_, child)) => Netlist::flatten(child.chip.clone(), whole.files().to_vec()).into(),
            None => whole.clone(),
        };
        let form = match board {
            Some(it) if it.board.grid.cells().count() > MOST_CELLS => {
                return Err(format!(
                    "the board has more than {MOST_CELLS} cells, which is too many to show here"
                ));
            }
            Some(drawing) => Form::Board(drawing.into()),
            None => Form::Ladder(Ladder::new(&own).map_err(|fault| fault.message)?),
        };
        let mut segments = vec![Segment::POWER; own.circuit().segment_count as usize];
        for wire in (0..instance.chip.size.wires).map(Wire) {
            segments[own.segment(wire).index()] = whole.segment(instance.wire(wire));
        }
        let contacts = own.circuit().contacts[..instance.chip.contacts.len()].iter();
        let contacts = contacts
            .zip(instance.offset.contacts..)
            .flat_map(|(&it, index)| [(it, index), (Contact { a: it.b, b: it.a, ..it }, index)]);
        Ok(Self { form, segments, contacts: contacts.collect(), own })
    }

    fn lit(&self, live: &mut Live) -> Canvas {
        if !self.contacts.is_empty() {
            live.recall_coils();
        }
        let (tick, live) = (live.tick(), RefCell::new(live));
        let powered = |it: Segment| live.borrow_mut().engine.powered(self.segments[it.index()]);
        let closed = |contact| {
            let live = live.borrow();
            let whole = &live.netlist.circuit().contacts;
            self.contacts.get(&contact).is_some_and(|&it| live.is_closed(it, whole[it as usize]))
        };
        self.paint(&Lighting { tick, powered: Box::new(powered), closed: Box::new(closed) })
    }

    fn spots(&self) -> Vec<Spot> {
        let dark = Lighting { tick: 0, powered: Box::new(|_| false), closed: Box::new(|_| false) };
        let spot = |(area, target)| match target {
            Target::Segment(it) => {
                Spot { area, segment: Some(self.segments[it.index()].0), child: None }
            }
            Target::Child(it) => Spot {
                area,
                segment: None,
                child: Some(tree::name(&self.own.top_chip().children[it])),
            },
        };
        self.paint(&dark).spots().map(spot).collect()
    }

    fn paint(&self, lighting: &Lighting) -> Canvas {
        match &self.form {
            Form::Ladder(ladder) => ladder.picture(lighting),
            Form::Board(drawing) => draw::board(drawing, &self.own, lighting),
        }
    }
}
