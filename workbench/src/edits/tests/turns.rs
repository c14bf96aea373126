//! Every way of turning a board leaves its circuit the same.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use itertools::Itertools;
use relayc_compiler::{Compiler, MemoryFiles, Severity};
use relayc_runtime::{Netlist, Segment};

use super::{ADDER, Desk, EVERYTHING};
use crate::protocol::{Edit, Turn};

const FULL_ADDER: &str = include_str!("../../../../examples/boards/full_adder.board");
pub const BOARDS: [&str; 8] = [
    ADDER,
    FULL_ADDER,
    include_str!("../../../../examples/boards/gates.board"),
    include_str!("../../../../examples/boards/flip_flop.board"),
    include_str!("../../../tests/solutions/17.board"),
    "use std::{FullAdder};\n      first other\n        |    |\n   ╔═════════════╗\n   ║    a    b   ║\n*--║cin       sum║--@\n   ║  FullAdder  ║\n   ║    cout     ║\n   ╚═════════════╝\n          |\n     @--through--@\n",
    "  @  @ \"note\"\n*-wide-/-@ 灯-@\n  |    |\n  x  long\n     |  |\n     @  *\n",
    "   x\n=======\n:f a b:--y\n:     :\n:g 8  :  =========\n:     :  :8<tens>:  *-tens[0]\n:e d c:  =========\n=======\n",
];

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Its errors, and the colours of its segments after refinement by their neighbours. Those are the
/// same however the segments are numbered.
pub fn circuit(text: &str) -> (usize, Vec<u64>) {
    let files = MemoryFiles::default().with("full_adder.board", FULL_ADDER);
    let mut compiler = Compiler::new(&files);
    let chip = compiler.drawing(Path::new("x.board"), text.into()).unwrap().chip;
    let errors = compiler.session.diagnostics.iter().filter(|it| it.severity == Severity::Error);
    let netlist = Netlist::flatten(chip.clone(), compiler.session.sources.names());
    let circuit = netlist.circuit();
    let mut colours = (0..circuit.segment_count).map(|it| u64::from(it == 0)).collect_vec();
    for (name, port) in chip.ports() {
        for (bit, segment) in netlist.segments(&port.wires).into_iter().enumerate() {
            colours[segment.0 as usize] ^= hash((name.as_str(), bit));
        }
    }
    for _ in 0..4 {
        let old = colours.clone();
        let mut tell = |to: Segment, role: u8, others: [Segment; 2]| {
            let heard = hash((role, others.map(|it| old[it.0 as usize])));
            colours[to.0 as usize] = colours[to.0 as usize].wrapping_add(heard);
        };
        for it in &circuit.contacts {
            for (near, far) in [(it.a, it.b), (it.b, it.a)] {
                tell(near, it.normally_closed.into(), [far, it.coil]);
                tell(it.coil, 2, [near, far]);
            }
        }
        for it in &circuit.diodes {
            tell(it.from, 3, [it.to; 2]);
            tell(it.to, 4, [it.from; 2]);
        }
    }
    (errors.count(), colours.into_iter().sorted_unstable().collect())
}

#[test]
fn all_eight_images_are_one_circuit() {
    for text in BOARDS {
        let (mut desk, expected) = (Desk::new(text), circuit(text));
        assert_eq!(expected.0, 0, "{text}");
        let rotations = [Turn::Rotate; 4];
        for turn in [&rotations[..], &[Turn::Mirror], &rotations, &[Turn::Mirror]].concat() {
            desk.select(EVERYTHING);
            let turned = desk.edit(Edit::Turn { turn });
            assert!(circuit(&turned) == expected, "{turned}");
        }
        assert_eq!(desk.text(), text);
    }
}

#[test]
fn turns_between_saves_keep_the_circuit_and_do_not_go_on_stretching() {
    for start in BOARDS {
        let (mut text, mut sizes) = (start.to_owned(), Vec::new());
        for _ in 0..16 {
            let mut desk = Desk::new(&text);
            desk.select(EVERYTHING);
            text = desk.edit(Edit::Turn { turn: Turn::Rotate });
            assert!(circuit(&text) == circuit(start), "{text}");
            sizes.push(desk.sheet.parts.bounds().unwrap().size());
        }
        // This board has labels that are joined at several cells, and so are written again.
        let slack = if start == BOARDS[6] { sizes[11] / 10 } else { 0 };
        assert!(sizes[15] <= sizes[11] + slack, "{sizes:?}\n{text}");
    }
}
