//! An answer in words, or as JSON.

use std::collections::HashMap;

use itertools::Itertools;
use relayc_compiler::board::is_board;
use relayc_compiler::{Sources, plural};
use relayc_hardware::machine::{Machine, Pole};
use relayc_runtime::{Netlist, Place, Segment};
use relayc_verify::why::{Account, Answer, End, Feed, Hop, Loop, Position, Rail, Way};
use relayc_verify::{Names, Part};
use serde_json::{Value, json};

/// Of a longer way, the text leaves the middle out.
const MOST_HOPS: usize = 40;

pub struct Teller<'a> {
    netlist: &'a Netlist,
    sources: &'a Sources,
    pub names: Names<'a>,
    /// In a tick.
    steps: u64,
    /// With jitter, the part that each contact is on.
    designators: HashMap<Part, String>,
}

/// Of an answer in words.
pub struct Line {
    /// With the spaces that indent it.
    pub text: String,
    /// That of the part that it tells of, and the part's coil.
    pub place: Option<Place>,
    pub coil: Option<Segment>,
}

impl From<String> for Line {
    fn from(text: String) -> Self {
        Self { text, place: None, coil: None }
    }
}

impl<'a> Teller<'a> {
    /// One that knows the names in `answers`.
    pub fn new(netlist: &'a Netlist, sources: &'a Sources, answers: &[Answer]) -> Self {
        let ways = answers.iter().flat_map(|answer| answer.feed.all_ways());
        let ends = answers.iter().flat_map(|answer| answer.feed.ends()).map(|it| it.segment);
        let explained = answers.iter().map(|it| it.segment).chain(ends);
        let names = Names::new(
            netlist,
            ways.flat_map(|it| it.segments(netlist.circuit())).chain(explained),
        );
        Self { netlist, sources, names, steps: 1, designators: HashMap::new() }
    }

    /// For answers that count so many `steps` a tick. Each contact is then told with its relay or switch.
    pub fn as_built(&mut self, machine: &Machine, steps: u64) {
        let contacts = machine.parts.iter().flat_map(|part| {
            let contacts = part.poles().iter().flat_map(Pole::throws).filter_map(|it| it.0.contact);
            contacts.map(|contact| (Part::Contact(contact as u32), part.designator()))
        });
        (self.designators, self.steps) = (contacts.collect(), steps);
    }

    pub fn text(&self, answer: &Answer) -> String {
        let line = |Line { text, place, .. }| match place.and_then(|it| self.sources.location(it)) {
            Some(location) => format!("{text} ({location})\n"),
            None => text + "\n",
        };
        self.lines(answer).into_iter().map(line).collect()
    }

    pub fn lines(&self, answer: &Answer) -> Vec<Line> {
        let Answer { segment, step, feed, loops, .. } = answer;
        if let Some(story) = answer.armature.and_then(|it| self.story(*segment, it)) {
            return vec![format!("{story}.").into()];
        }
        let time = self.time(*step);
        let verdict = match feed {
            Feed::Powered(_) => format!("is powered in {time}:"),
            Feed::Unpowered { nearest, blocked, .. } if nearest.is_empty() => {
                let end = if blocked.is_empty() { '.' } else { ':' };
                format!("is not powered in {time}, and no source can ever reach it{end}")
            }
            Feed::Unpowered { .. } => format!("is not powered in {time}. Nearest to feeding it:"),
            Feed::Placed(_) => {
                format!("is {} in {time}:", if feed.is_powered() { "on" } else { "off" })
            }
        };
        let (name, both) =
            (|it| self.names.name(it), if feed.is_powered() { "closed" } else { "open" });
        let changing = self.changing_over(answer).map(|coil| {
            format!("  `{}` is changing over, and both its sides are {both}.", name(coil))
        });
        let loops =
            loops.iter().map(|&(coil, kind)| format!("  `{}` {}.", name(coil), loop_words(kind)));
        let mut lines = vec![format!("`{}` {verdict}", name(*segment)).into()];
        lines.extend(
            indented(self.feed_lines(feed, answer)).chain(changing.chain(loops).map(Line::from)),
        );
        lines
    }

    fn feed_lines(&self, feed: &Feed, answer: &Answer) -> Vec<Line> {
        let ways = feed.ways().iter().chain(feed.blocked());
        let mut lines = Vec::from_iter(ways.flat_map(|way| self.way_lines(way, answer)));
        if let Feed::Unpowered { has_more, opposed, .. } = feed {
            lines.extend(has_more.then(|| "and further ways like these".to_owned().into()));
            for way in opposed {
                lines.push(
                    format!("`{}` is {}:", self.names.name(way.target()), held(way.rail)).into(),
                );
                lines.extend(indented(self.way_lines(way, answer)));
            }
        }
        for End { segment, rail, feed } in feed.ends() {
            let name = self.names.path(*segment);
            let (end, held) =
                (name.map_or("one end".into(), |it| format!("its end `{it}`")), held(*rail));
            if *segment == Segment::POWER || Some(*segment) == self.netlist.circuit().ground() {
                let wrong =
                    if feed.is_powered() { String::new() } else { format!(", and so not {held}") };
                lines.push(format!("one end is on `{}`{wrong}", self.names.name(*segment)).into());
                continue;
            }
            lines.push(Line::from(match feed.ways() {
                _ if feed.is_powered() => format!("{end} is {held}:"),
                [] => format!("{end} can never be {held}"),
                _ => format!("{end} is not {held}. Nearest to that:"),
            }));
            lines.extend(indented(self.feed_lines(feed, answer)));
        }
        lines
    }

    /// The coils that have contacts in both positions, which takes jitter.
    fn changing_over(&self, answer: &Answer) -> impl Iterator<Item = Segment> {
        let contacts = answer.positions.iter();
        let sides = contacts
            .filter_map(|(part, it)| Some((part.contact(self.netlist.circuit())?.coil, it.is_in)));
        sides.unique().map(|(coil, _)| coil).duplicates()
    }

    /// Such as `tick 4`, or `tick 4 + 3/8`.
    fn time(&self, step: u64) -> String {
        match (step / self.steps, step % self.steps) {
            (tick, 0) => format!("tick {tick}"),
            (tick, rest) => format!("tick {tick} + {rest}/{}", self.steps),
        }
    }

    /// On a way that does not conduct, only the gaps get a line.
    fn way_lines(&self, way: &Way, answer: &Answer) -> Vec<Line> {
        let mut lines =
            Vec::from_iter((!way.hops.is_empty()).then(|| self.names.chain(way).into()));
        if way.rail == Rail::Supply && (way.source != Segment::POWER || way.hops.is_empty()) {
            let is_clock = self.netlist.circuit().clocks.iter().any(|it| it.output == way.source);
            let state = match (is_clock, way.source_is_on) {
                _ if way.source == Segment::POWER => "is the supply",
                (true, true) => "is a clock, and high",
                (true, false) => "is a clock, and low",
                (false, true) => "is set",
                (false, false) => "is not set",
            };
            lines.push(format!("  `{}` {state}", self.names.name(way.source)).into());
        }
        for (chip, place) in way.hops.iter().flat_map(|hop| self.drawn_chips(hop)).unique() {
            let text = format!("  it goes through the chip `{chip}`");
            lines.push(Line { text, place: Some(place), coil: None });
        }
        let hops: Vec<_> = way.deciding().collect();
        for (index, hop) in hops.iter().enumerate() {
            if index < MOST_HOPS / 2 || index + MOST_HOPS / 2 >= hops.len() {
                let (place, coil) =
                    (hop.part.place(self.netlist), hop.part.coil(self.netlist.circuit()));
                lines.push(Line { text: self.hop_line(hop, answer), place: Some(place), coil });
            } else if index == MOST_HOPS / 2 {
                lines.push(format!("  … {} more …", hops.len() - MOST_HOPS).into());
            }
        }
        lines
    }

    /// The chips around a part that are drawn on boards, the outermost first.
    fn drawn_chips(&self, hop: &Hop) -> Vec<(String, Place)> {
        let (owner, _) = hop.part.owner(self.netlist);
        let chips = owner.ancestors().filter_map(|chip| {
            let place = chip.parent.as_ref()?.1.place;
            let file = self.sources.get(place.file)?.name;
            is_board(file.as_str().as_ref()).then(|| (chip.path(), place))
        });
        chips.collect_vec().into_iter().rev().collect()
    }

    fn hop_line(&self, hop: &Hop, answer: &Answer) -> String {
        let link = self.names.hop(hop);
        let Some(contact) = hop.part.contact(self.netlist.circuit()) else {
            let what = match hop.part {
                Part::Load(_) if hop.conducts => "a resistor",
                Part::Load(_) => "a resistor, and too weak",
                _ if hop.conducts => "a diode",
                _ => "a diode that blocks: it points the other way",
            };
            return format!("  {link} is {what}");
        };
        let part =
            self.designators.get(&hop.part).map(|it| format!(" of {it}")).unwrap_or_default();
        let state = if hop.conducts { "closed" } else { "open" };
        let Some(&position) = answer.positions.get(&hop.part) else {
            return format!("  {link}{part} is {state}: its coil is the supply");
        };
        let late = if position.is_late {
            ", and the contact has yet to follow a change since"
        } else {
            ""
        };
        let reason = match (self.story(contact.coil, position), position.step.checked_sub(1)) {
            (Some(story), _) => format!(", as {story}"),
            (None, step) => {
                let was = if position.is_in { "was" } else { "was not" };
                let when =
                    step.map_or("before tick 0".into(), |it| format!("in {}", self.time(it)));
                format!(": `{}` {was} powered {when}", self.names.name(contact.coil))
            }
        };
        format!("  {link}{part} is {state}{reason}{late}")
    }

    /// How a timed or latching relay came to its position.
    fn story(
        &self,
        armature: Segment,
        Position { is_in, mechanism, .. }: Position,
    ) -> Option<String> {
        let Account { moved, waited, .. } = mechanism?;
        let either = |yes, no| if is_in { yes } else { no };
        let position = either("in", "out");
        let story = match (self.netlist.circuit().timed_of(armature), moved) {
            (Some(timed), _) if waited > 0 => {
                let (coil, time) = (either("unpowered", "powered"), timed.times.to_follow(!is_in));
                format!(
                    "is still {position}: its coil has been {coil} for {waited} of its {}",
                    plural(time, "tick")
                )
            }
            (_, None) => format!("has been {position} since power-on"),
            (Some(timed), Some(moved)) => format!(
                "is {position} from tick {} on, {} after its coil {}",
                moved.div_ceil(self.steps) + 1,
                plural(timed.times.to_follow(is_in), "tick"),
                either("was powered", "lost power"),
            ),
            (None, Some(moved)) => {
                format!(
                    "was {} in {}, and not {} since",
                    either("set", "reset"),
                    self.time(moved),
                    either("reset", "set")
                )
            }
        };
        Some(format!("`{}` {story}", self.names.name(armature)))
    }

    /// Its `ways`, and whatever else it has.
    fn feed_json(&self, feed: &Feed, answer: &Answer) -> Value {
        let hop = |hop: &Hop| {
            let contact = hop.part.contact(self.netlist.circuit());
            let mut object = json!({
                "part": match contact {
                    Some(contact) if contact.normally_closed => "normally_closed",
                    Some(_) => "normally_open",
                    None if matches!(hop.part, Part::Load(_)) => "resistor",
                    None => "diode",
                },
                "coil": contact.map(|contact| self.names.name(contact.coil)),
                "conducts": hop.conducts,
                "to": self.names.name(hop.to),
                "at": self.sources.location(hop.part.place(self.netlist)),
            });
            if let Some((chip, _)) = self.drawn_chips(hop).pop() {
                object["chip"] = chip.into();
            }
            let position = contact.zip(answer.positions.get(&hop.part));
            if let Some(story) = position.and_then(|(contact, &it)| self.story(contact.coil, it)) {
                object["relay"] = story.into();
            }
            if let Some(designator) = self.designators.get(&hop.part) {
                object["designator"] = designator.as_str().into();
            }
            object
        };
        let way = |way: &Way| {
            let (source, hops) =
                (self.names.name(way.source), Value::from_iter(way.hops.iter().map(hop)));
            json!({"source": source, "source_is_on": way.source_is_on, "hops": hops})
        };
        let end = |End { segment, rail, feed }: &End| {
            let mut object = self.feed_json(feed, answer);
            object["wire"] = self.names.name(*segment).into();
            object[held(*rail)] = feed.is_powered().into();
            object
        };
        let mut object = json!({"ways": Value::from_iter(feed.ways().iter().map(way))});
        if !feed.blocked().is_empty() {
            object["blocked"] = feed.blocked().iter().map(way).collect();
        }
        match feed {
            Feed::Unpowered { opposed, .. } if !opposed.is_empty() => {
                object["opposed"] = opposed.iter().map(way).collect();
            }
            Feed::Placed(ends) => object["ends"] = ends.iter().map(end).collect(),
            _ => {}
        }
        object
    }

    pub fn json(&self, answer: &Answer) -> Value {
        let Answer { segment, step, feed, loops, armature, .. } = answer;
        let loops = (loops.iter())
            .map(|&(coil, kind)| json!({"coil": self.names.name(coil), "kind": loop_words(kind)}));
        let mut object = json!({
            "wire": self.names.name(*segment),
            "tick": step / self.steps,
            "powered": armature.map_or(feed.is_powered(), |it| it.is_in),
        });
        for (key, value) in self.feed_json(feed, answer).as_object().into_iter().flatten() {
            object[key] = value.clone();
        }
        object["loops"] = Value::from_iter(loops);
        if let Some(story) = armature.and_then(|it| self.story(*segment, it)) {
            object["relay"] = story.into();
        }
        if self.steps > 1 {
            object["step"] = (step % self.steps).into();
        }
        object
    }
}

fn indented(lines: Vec<Line>) -> impl Iterator<Item = Line> {
    lines.into_iter().map(|line| Line { text: format!("  {}", line.text), ..line })
}

fn held(rail: Rail) -> &'static str {
    match rail {
        Rail::Supply => "fed",
        Rail::Ground => "grounded",
    }
}

fn loop_words(kind: Loop) -> &'static str {
    match kind {
        Loop::HoldsItself => "holds itself",
        Loop::MovesItself => "moves itself",
    }
}
