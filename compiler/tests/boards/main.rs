//! Boards, as text and as pictures.

mod digits;
mod flood;
mod pictures;
mod traps;

use std::path::Path;

use itertools::Itertools;
use relayc_compiler::board::Drawing;
use relayc_compiler::{Compiler, MemoryFiles};
use relayc_runtime::{EngineKind, Netlist, SignalKind};

const XOR: &str = "\
      a     b
      |     |
  +---/-----!---+
  |             |
*-+             +--@--y
  |             |
  +---!-----/---+
      |     |
      a     b
";

/// The board if it has no error, and all that was said.
fn compile(name: &str, bytes: impl Into<Vec<u8>>) -> (Option<(Netlist, Drawing)>, String) {
    let files =
        MemoryFiles::default().with(name, bytes).with("loop.board", "use \"x.board\" as X;");
    let mut compiler = Compiler::new(&files);
    let netlist = compiler.compile(Path::new(name), None).ok();
    let board = netlist.and_then(|it| Some((compiler.take_drawing(it.top_chip())?, it)));
    let said = compiler
        .session
        .diagnostics
        .iter()
        .map(|it| it.render(&compiler.session.sources, false))
        .join("");
    (board.map(|(drawing, netlist)| (netlist, drawing)), said.lines().map(str::trim_end).join("\n"))
}

/// The lamps in each tick, while the ports count up in the order of their names.
fn trace(netlist: &Netlist) -> Vec<Vec<bool>> {
    let ports = netlist.top_chip().ports().sorted_by_key(|(name, _)| name.as_str());
    let ports = ports.flat_map(|(_, port)| netlist.segments(&port.wires)).collect_vec();
    let lamps = netlist.top_chip().signals().filter(|(.., it)| it.kind == SignalKind::Lamp);
    let lamps = lamps.flat_map(|(.., lamp)| netlist.segments(&lamp.wires)).collect_vec();
    let mut engine = EngineKind::Fast.start(netlist.circuit(), &ports);
    let tick = |tick: usize| {
        ports
            .iter()
            .enumerate()
            .for_each(|(bit, &port)| engine.set(port, (tick / 2) >> bit & 1 == 1));
        engine.step();
        lamps.iter().map(|&lamp| engine.powered(lamp)).collect()
    };
    (0..16).map(tick).collect()
}

#[test]
fn the_way_a_board_is_saved_changes_nothing() {
    let clean = format!("\"XOR\"\n{}{XOR}", " ".repeat(6));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(bytes).collect()
    };
    let variants: [Vec<u8>; 9] = [
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        format!("\u{feff}{clean}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        clean.replace('\n', "  \n").into(),
        format!("\n\n{clean}\n\n").into(),
        format!("My first gate\n\n{clean}").into(),
        clean.trim_end().into(),
    ];
    let read = |bytes| {
        let (Some((netlist, drawing)), said) = compile("x.board", bytes) else { panic!() };
        (trace(&netlist), drawing.board.fingerprint(), said)
    };
    let expected = read(clean.clone().into_bytes());
    assert_eq!(expected.0[..8].concat(), [0, 0, 0, 1, 1, 1, 1, 0].map(|lit| lit == 1));
    for (index, variant) in variants.into_iter().enumerate() {
        assert_eq!(read(variant), expected, "variant {index}");
    }
}

#[test]
fn a_long_spiral_needs_no_deep_stack() {
    let side = 601;
    let rows = (0..side).map(|row| match row % 4 {
        1 => " ".repeat(side - 1) + "#",
        3 => "#".to_owned(),
        _ => "#".repeat(side),
    });
    let text = format!("*\n{}@\n", rows.format("\n"));
    assert_eq!(trace(&compile("x.board", text).0.unwrap().0)[0], [true]);
}
