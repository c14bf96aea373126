//! The steps of a test set and read whole words, and remember where their paths lead.

use std::path::Path;

use relayc_compiler::{Compiler, MemoryFiles};
use relayc_runtime::EngineKind;
use relayc_runtime::lasting::Pace;
use relayc_verify::testing::{Settings, Test, Verdict};

/// The name of the error with which the steps fail, if they do.
fn failure(steps: &str) -> Option<&'static str> {
    let chip = "chip Main(in a[150], in b[150], out y[150]) { a -- y; b -- y; }";
    let source = format!("{chip} test \"it\" for Main {{ {steps} }}");
    let files = MemoryFiles::default().with("main.relay", source.clone());
    let mut compiler = Compiler::new(&files);
    let module = compiler.open(Path::new("main.relay")).expect(&source);
    let test = Test::all_in(&mut compiler, module, |_| true).pop().expect(&source);
    let engine = EngineKind::Fast.start(test.netlist.circuit(), &test.inputs);
    match test.run(engine, Settings::default(), &mut Pace::default()).verdict {
        Verdict::Passed => None,
        Verdict::Failed(fault, _) => Some(fault.name),
        Verdict::Interrupted => panic!("nothing interrupts it"),
    }
}

#[test]
fn any_slice_is_set_and_read_as_its_bits_are() {
    let steps = "for low in 0..150 {
        let high = low + 1 + random(16) % (150 - low);
        let x = random(high - low);
        let other = random(150);
        set a = 0, b = other, a[low..high] = x;
        tick;
        let all = x << low | other;
        expect y == all, y[low..high] == all[low..high];
        for bit in 0..150 { expect y[bit] == all[bit]; }
    }";
    assert_eq!(failure(steps), None);
}

#[test]
fn a_list_of_wires_takes_its_bits_in_order() {
    let steps = "for round in 0..50 {
        let x = random(150);
        set [a[83..], a[..83]] = x;
        tick;
        expect y[83..] == x[..67], y[..83] == x[67..150];
    }";
    assert_eq!(failure(steps), None);
}

#[test]
fn a_path_that_was_good_may_leave_its_bus() {
    assert_eq!(failure("tick; for bit in 0..151 { expect y[bit] == 0; }"), Some("out_of_range"));
}

#[test]
fn picking_from_a_list_works_out_all_its_items_first() {
    assert_eq!(failure("for i in 0..3 { expect [4, 5, 6][i] == 4 + i; }"), None);
    assert_eq!(failure("for i in 0..4 { expect [4, 5, 6][i] == 4 + i; }"), Some("out_of_range"));
    assert_eq!(failure("for i in 0..1 { expect [1, 1 / i][i + 2]; }"), Some("division_by_zero"));
}
