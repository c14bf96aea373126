//! Why the wire that has been picked is powered or not, in the words of `relayc why`.

use std::iter::once;

use relayc_runtime::{Instance, Netlist, Place, Segment, SignalKind, indexed_name};
use relayc_simulation::{Line, Teller};
use relayc_verify::why::{Answer, Tracer};

use super::protocol::{Reason, Why};
use super::sources::location;
use crate::machine::Machine;

pub struct Picked {
    segment: Segment,
    /// Its path, and where that is declared.
    declared: Option<(String, Place)>,
}

impl Picked {
    /// It goes by its name in `instance`, if it has one there.
    pub fn new(netlist: &Netlist, instance: Instance, segment: Segment) -> Self {
        let mut instances = once(instance).chain(netlist.top().descendants());
        let declared = instances.find_map(|instance| {
            let mut signals = instance.chip.signals().filter(|it| it.2.kind != SignalKind::Alias);
            signals.find_map(|(name, member, signal)| {
                let bit = signal
                    .wires
                    .iter()
                    .position(|it| netlist.segment(instance.wire(it)) == segment)?;
                let name = signal.bit_name(&indexed_name(&name, &member.indices), bit as u32);
                Some((instance.path_to(&name), member.place))
            })
        });
        Self { segment, declared: declared.filter(|_| segment != Segment::POWER) }
    }

    pub fn why(&self, Machine { design, live, .. }: &mut Machine, tracer: &Tracer) -> Why {
        let (netlist, sources) = (&design.netlist, &design.compiler.session.sources);
        live.recall_coils();
        // Nothing feeds the state of a timed relay, so its coil answers for it.
        let segment = netlist.circuit().coils_behind(self.segment).next().unwrap_or(self.segment);
        let answers =
            [Answer::of_tick(netlist.circuit(), segment, live.tick(), tracer.feed(live, segment))];
        let (mut teller, (path, place)) =
            (Teller::new(netlist, sources, &answers), self.declared.clone().unzip());
        path.iter()
            .filter(|_| segment == self.segment)
            .for_each(|it| teller.names.rename(segment, it.clone()));
        let reasons =
            teller.lines(&answers[0]).into_iter().map(|Line { text, place, coil }| Reason {
                text,
                at: place.and_then(|it| location(sources, it)),
                coil: coil.filter(|&it| it != Segment::POWER).map(|it| it.0),
            });
        let at = place.and_then(|it| location(sources, it));
        Why { segment: self.segment.0, path, at, reasons: reasons.collect() }
    }
}
