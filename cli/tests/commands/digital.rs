//! Circuits of Digital, made up here.

use itertools::Itertools;

use crate::Folder;

/// An element's kind, its place on the grid, and its settings.
type Element<'a> = (&'a str, i32, i32, &'a [(&'a str, &'a str)]);

fn sheet(elements: &[Element], wires: &[[i32; 4]]) -> String {
    let elements = elements.iter().map(|(kind, x, y, settings)| {
        let entries = settings.iter().map(|(key, value)| match *key {
            "rotation" => format!("<entry><string>{key}</string><rotation {value}/></entry>"),
            _ => format!("<entry><string>{key}</string><string>{value}</string></entry>"),
        });
        format!(
            "<visualElement><elementName>{kind}</elementName><elementAttributes>{}</elementAttributes>\
             <pos x=\"{}\" y=\"{}\"/></visualElement>\n",
            entries.format(""),
            20 * x,
            20 * y
        )
    });
    let wires = wires.iter().map(|wire| {
        let [x, y, to_x, to_y] = wire.map(|it| 20 * it);
        format!("<wire><p1 x=\"{x}\" y=\"{y}\"/><p2 x=\"{to_x}\" y=\"{to_y}\"/></wire>")
    });
    let (elements, wires) = (elements.format(""), wires.format(""));
    format!(
        "<circuit><version>2</version><visualElements>{elements}</visualElements><wires>{wires}</wires></circuit>"
    )
}

/// Two bits pass while `on` is, through a relay that stands on its head.
fn gate() -> String {
    let reference = "reference=\"../../../../visualElement/elementAttributes/entry/rotation\"";
    let elements: &[Element] = &[
        ("In", 0, 2, &[("rotation", "rotation=\"2\""), ("Label", "on")]),
        ("Relay", 0, 0, &[("rotation", reference), ("Bits", "2")]),
        ("Ground", -2, 2, &[]),
        ("In", 0, 0, &[("Label", "d"), ("Bits", "2")]),
        ("Out", -2, 0, &[("Label", "q"), ("Bits", "2")]),
    ];
    sheet(elements, &[])
}

fn top(test: &str) -> String {
    let elements: &[Element] = &[
        ("gate.dig", 0, 0, &[]),
        ("In", 0, 0, &[("Label", "A")]),
        ("In", 0, 2, &[("Label", "D"), ("Bits", "2")]),
        ("Tunnel", 3, 1, &[("NetName", "t")]),
        ("Tunnel", 10, 0, &[("NetName", "t")]),
        ("Splitter", 10, 0, &[("Input Splitting", "2"), ("Output Splitting", "1*2")]),
        ("DiodeForward", 11, 1, &[]),
        ("Out", 11, 2, &[("Label", "high")]),
        ("Switch", 14, 0, &[("Label", "S"), ("switchActsAsInput", "true")]),
        ("Out", 16, 0, &[("Label", "low")]),
        ("Testcase", 0, 9, &[("Testdata", test)]),
    ];
    sheet(elements, &[[11, 0, 14, 0]])
}

#[test]
fn sub_circuits_tunnels_and_splitters_come_over_as_source() {
    let folder = Folder::new("");
    folder.write("gate.dig", gate());
    folder.write("top.dig", top("A S D high low\n# all\nloop(i,4)\n1 1 (i) bits(2,i)\nend loop\nrepeat(2) 0 (n) 3 Z 0\n1 0 0x3 1 X"));
    assert!(folder.run("test top.dig").contains("1 passed"));
    folder.run("build top.dig -o top.relay");
    insta::assert_snapshot!(folder.read("top.relay"));
    folder.write("top.dig", top("A D high\n1 2 0"));
    folder.refuses("test top.dig", 1, "1 failed");
}

#[test]
fn what_has_no_meaning_here_is_refused_by_name() {
    let cases = [
        (sheet(&[("And", 1, 2, &[])], &[]), "And at 20, 40"),
        (sheet(&[("VDD", 0, 0, &[]), ("Ground", 0, 0, &[])], &[]), "joins the supply to ground"),
        (sheet(&[("VDD", 0, 0, &[]), ("Out", 0, 0, &[("Bits", "2")])], &[]), "a pin of 2 bits"),
        (sheet(&[("x.dig", 0, 0, &[])], &[]), "contains itself"),
        (top("A\nwhile(1)\n1\nend while"), "no `while`"),
        (top("A B\n1 1"), "no signal `B`"),
        ("<circuit>".to_owned(), "not a circuit of Digital"),
    ];
    for (text, cause) in cases {
        let folder = Folder::new("");
        folder.write("gate.dig", gate());
        folder.write("x.dig", text);
        folder.refuses("check x.dig", 1, cause);
    }
}
