//! Memories that decode the whole address, so that a read out of range gives 0 and a write does
//! nothing. A large one stays an [array](ARRAY), and any other becomes registers and multiplexers.

use itertools::Itertools;
use relayc_compiler::Diagnostic;
use relayc_compiler::value::Outcome;

use super::super::arrays::ARRAY;
use super::super::json::{Bit, Cell};
use super::events::has_early_clock;
use super::{Bits, Editor};
use crate::import::Import;

/// A smaller memory is as quick to import and to run when it is made of registers.
const FEWEST_WORDS: usize = 32;

/// More come from a loop over the words, and synthesis makes less of those.
const MOST_PORTS: usize = 24;

pub fn lower(import: &mut Import, editor: &mut Editor) -> Outcome<()> {
    /// The wires and contacts that it takes to store a bit.
    const PARTS_A_BIT: u64 = 6;
    // Which data passes between such clocks can be told only of registers.
    let needs_registers = has_early_clock(editor.module);
    for (_, cell) in editor.take(|cell| cell.kind == "$mem_v2") {
        let memory = Memory::new(&cell);
        let clocks = cell.port("WR_CLK").iter().zip(cell.parameters.bits("WR_CLK_POLARITY"));
        let clock = match clocks.map(|(&clock, rising)| (clock, rising)).all_equal_value() {
            Ok(clock) if !cell.parameters.bits("WR_CLK_ENABLE").contains(&false) => Some(clock),
            Err(_) if cell.port("WR_CLK").is_empty() => None,
            _ => {
                let message = format!("the memory `{}` is not written on one clock", memory.name);
                let fault = Diagnostic::error("memory_clocks", message).label(import.place, "");
                return Err(fault.help("write it on one edge of one clock").into());
            }
        };
        if clock.is_some() {
            import.room_for((memory.size * memory.width) as u64 * PARTS_A_BIT)?;
        }
        let mut initial = cell.parameters.bits("INIT");
        initial.resize(memory.size * memory.width, false);
        if let Some(clock) = clock.filter(|_| !needs_registers && memory.suits_array()) {
            let array = memory.array(editor, &initial, clock);
            editor.put(memory.name.to_owned(), array);
            continue;
        }
        let mut words = Vec::new();
        for (address, initial) in (memory.first..).zip(initial.chunks(memory.width)) {
            let word = match clock {
                Some(clock) => memory.word(editor, address, initial, clock),
                None => initial.iter().map(|&bit| Bit::of(bit)).collect(),
            };
            words.extend(memory.spelling(address).map(|address| (address, word)));
        }
        for (port, data) in cell.port("RD_DATA").chunks(memory.width).enumerate() {
            let address = memory.address("RD_ADDR", port);
            let value = memory.read(editor, address, words.iter().collect());
            editor.assign(data, &value);
        }
    }
    Ok(())
}

/// A `$mem_v2` whose ports are one word wide, and whose read ports have no clock.
struct Memory<'a> {
    cell: &'a Cell,
    name: &'a str,
    first: i64,
    size: usize,
    width: usize,
    address_width: usize,
}

impl<'a> Memory<'a> {
    fn new(cell: &'a Cell) -> Self {
        let count = |name| cell.parameters.integer(name).max(0) as usize;
        Self {
            cell,
            name: cell.parameters.text("MEMID").unwrap_or("$memory").trim_start_matches('\\'),
            first: cell.parameters.integer("OFFSET").into(),
            size: count("SIZE"),
            width: count("WIDTH").max(1),
            address_width: count("ABITS"),
        }
    }

    fn address(&self, ports: &str, index: usize) -> &'a [Bit] {
        &self.cell.port(ports)[index * self.address_width..][..self.address_width]
    }

    fn last(&self) -> i64 {
        self.first + self.size as i64 - 1
    }

    fn suits_array(&self) -> bool {
        let ports = self.cell.port("WR_CLK").len() + self.cell.port("RD_DATA").len() / self.width;
        let is_spelt = self.first >= 0 && self.last() >> self.address_width.min(31) == 0;
        let is_read = !self.cell.port("RD_DATA").is_empty();
        is_spelt && is_read && self.size >= FEWEST_WORDS && ports <= MOST_PORTS
    }

    /// The bits that all words' addresses share are tested outside it, as part of each enable.
    fn array(&self, editor: &mut Editor, initial: &[bool], (clock, rises): (Bit, bool)) -> Cell {
        let bits = (self.first ^ self.last()).ilog2() as usize + 1;
        let shared = self.spelling(self.first).expect("it suits an array").split_off(bits);
        let mut array = Cell { kind: format!("{ARRAY}{}", editor.fresh_name()), ..Cell::default() };
        for (name, value) in [("first", self.first as usize), ("width", self.width), ("bits", bits)]
        {
            array.attributes.set(name, value);
        }
        array.attributes.set_bits("initial", initial);
        let mut connect = |port: &str, bits: &[Bit]| {
            array.connections.entry(port.to_owned()).or_default().extend(bits);
        };
        let in_range = |editor: &mut Editor, high: &[Bit]| match high {
            [] => Bit::One,
            _ => editor.test("$eq", high, &shared),
        };
        connect("CLK", &[editor.test("$eq", &[clock], &[Bit::of(rises)])]);
        connect("WR_DATA", self.cell.port("WR_DATA"));
        for (port, enables) in self.cell.port("WR_EN").chunks(self.width).enumerate() {
            let (low, high) = self.address("WR_ADDR", port).split_at(bits);
            let in_range = in_range(editor, high);
            connect("WR_ADDR", low);
            for lane in enables.chunk_by(Bit::eq) {
                connect("WR_EN", &vec![editor.test("$and", &[lane[0]], &[in_range]); lane.len()]);
            }
        }
        for (port, data) in self.cell.port("RD_DATA").chunks(self.width).enumerate() {
            let (low, high) = self.address("RD_ADDR", port).split_at(bits);
            let value = editor.signals(self.width);
            connect("RD_ADDR", low);
            connect("RD_EN", &[in_range(editor, high)]);
            connect("RD_DATA", &value);
            editor.assign(data, &value);
        }
        array
    }

    /// The bits of `address`, if the ports are wide enough for it.
    fn spelling(&self, address: i64) -> Option<Bits> {
        let from = |bit: usize| address >> bit.min(63);
        let bits = (0..self.address_width).map(|bit| Bit::of(from(bit) & 1 == 1));
        matches!(from(self.address_width), 0 | -1).then(|| bits.collect())
    }

    fn word(
        &self,
        editor: &mut Editor,
        address: i64,
        initial: &[bool],
        clock: (Bit, bool),
    ) -> Bits {
        let word = editor.signals(self.width);
        let mut next = word.clone();
        if let Some(spelling) = self.spelling(address) {
            // A later port wins.
            for port in 0..self.cell.port("WR_CLK").len() {
                self.write(editor, port, &spelling, &mut next);
            }
        }
        let parameters = [("WIDTH", self.width), ("CLK_POLARITY", clock.1.into())];
        editor.add("$dff", &parameters, &[("CLK", &[clock.0]), ("D", &next), ("Q", &word)]);
        let named = editor.name(format!("{}[{address}]", self.name), word.clone());
        named.attributes.set_bits("init", initial);
        word
    }

    fn write(&self, editor: &mut Editor, port: usize, spelling: &[Bit], next: &mut [Bit]) {
        // Words share the decoding of each half of the address.
        let (address, half) = (self.address("WR_ADDR", port), self.address_width / 2);
        let low = editor.test("$eq", &address[..half], &spelling[..half]);
        let high = editor.test("$eq", &address[half..], &spelling[half..]);
        let addressed = editor.test("$logic_and", &[low], &[high]);
        let [enables, data] =
            ["WR_EN", "WR_DATA"].map(|it| &self.cell.port(it)[port * self.width..]);
        for (enable, lane) in &(0..self.width).chunk_by(|&bit| enables[bit]) {
            let lane = lane.collect_vec();
            let lane = lane[0]..lane[0] + lane.len();
            if enable != Bit::Zero {
                let writes = editor.test("$logic_and", &[addressed], &[enable]);
                let chosen = editor.choice(writes, &data[lane.clone()], &next[lane.clone()]);
                next[lane].copy_from_slice(&chosen);
            }
        }
    }

    /// `words` are those, with their addresses, that the bits above `address` have left.
    fn read(&self, editor: &mut Editor, address: &[Bit], words: Vec<&(Bits, Bits)>) -> Bits {
        match (address.split_last(), words.first()) {
            (_, None) => vec![Bit::Zero; self.width],
            (None, Some((_, word))) => word.clone(),
            (Some((&select, rest)), _) => {
                let (high, low) = words.into_iter().partition(|it| it.0[rest.len()] == Bit::One);
                let [yes, no] = [high, low].map(|half| self.read(editor, rest, half));
                if yes == no { yes } else { editor.choice(select, &yes, &no) }
            }
        }
    }
}
