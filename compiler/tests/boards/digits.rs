//! Seven-segment digits.

use crate::{compile, trace};

const WIRED: &str = r#"
clock a("01");
     *
     |
  =======
x-:f a b:
  :     :
  :g 8  :
  :     :
  :e d c:--a
  =======
"#;

const ON_A_BUS: &str = "
=========
:8<tens>:  *--tens[1]
=========
";

fn lit(board: &str, tick: usize) -> String {
    let (compiled, said) = compile("x.board", board);
    assert_eq!(said, "");
    trace(&compiled.unwrap().0)[tick].iter().map(|&it| if it { '1' } else { '0' }).collect()
}

#[test]
fn each_pin_lights_its_bar() {
    assert_eq!([0, 1, 2].map(|tick| lit(WIRED, tick)), ["1000000", "1010000", "1000010"]);
}

#[test]
fn a_bus_is_shown_with_no_pins() {
    // The trace sets the lowest bit of the ports in tick 2.
    assert_eq!([0, 2].map(|tick| lit(ON_A_BUS, tick)), ["0100000", "1100000"]);
    let fingerprint = |text: &str| compile("x.board", text).0.unwrap().1.board.fingerprint();
    assert_ne!(fingerprint(ON_A_BUS), fingerprint(&ON_A_BUS.replace("<tens>", "<ones>")));
}

#[test]
fn a_wrong_pin_or_bus_is_named() {
    assert!(compile("x.board", WIRED.replace(":g", ":h")).1.contains("a digit has no pin `h`"));
    for name in ["8<1234>", "8<>    ", "8<a b> ", "8<tens "] {
        let said = compile("x.board", ON_A_BUS.replace("8<tens>", name)).1;
        assert!(said.contains("this digit names no bus"), "{said}");
    }
}
