//! A snapshot for each error and warning, with the source that causes it.

use std::path::Path;

use relayc_compiler::{Compiler, MemoryFiles};

fn files(source: &str) -> MemoryFiles {
    MemoryFiles::default()
        .with("main.relay", source)
        .with("parts.relay", "const WIDTH = 4;\nchip One() {}\nchip Two() {}")
        .with("loop.relay", "use \"main.relay\"::{Main};\nchip Loop() {}")
        .with("words.hex", "01 02\n1ff\n")
}

fn shown(source: &str, work: impl FnOnce(&mut Compiler, &Path)) -> String {
    let files = files(source);
    let mut compiler = Compiler::new(&files);
    compiler.session.limits.steps = 1_000_000;
    work(&mut compiler, Path::new("main.relay"));
    crate::common::shown(source, &compiler.session.diagnostics, &compiler.session.sources)
}

macro_rules! cases {
    ($work:expr; $($name:ident: $source:expr,)*) => {$(
        #[test]
        fn $name() {
            insta::assert_snapshot!(shown($source, $work));
        }
    )*};
}

cases! { |compiler, path| compiler.check(path, |_| Vec::new());
    unknown_name: "chip Main(in enable, out y) {\n    y = enabel & other;\n}",
    unknown_name_in_a_generic_chip: "chip Wide<N>(in a[N], out y[N]) {\n    if N > 9 { y = a & MASK; }\n}",
    unknown_name_in_an_instance: "chip Inner(out sum) {}\nchip Main(out y) {\n    let add = Inner();\n    y -- add.smu;\n}",
    unknown_chip: "chip Latch() {}\nchip Main() {\n    Ltach();\n    Adder<8>();\n}",
    unknown_function: "chip Main(in a[2], out y) {\n    y = anyy(a);\n    y = any(a[0], a[1]);\n}",
    unknown_port: "chip Inner(in data) {}\nchip Main(in dat, in x) {\n    Inner(date: x);\n    Inner(dat);\n    Inner(x[0]);\n}",
    unknown_import: "use std::{Ader};\nuse std as Std;\nuse \"parts.relay\"::{WIDHT};",
    unreadable_file: "use \"missing.relay\"::{A};\nuse \"notes.txt\" as B;",
    used_file_has_no_top: "use \"parts.relay\" as Parts;",
    use_cycle: "use \"loop.relay\"::{Loop};\nchip Main() {}",
    declared_twice: "const A = 1;\nconst A = 2;\nchip Main(in x) {\n    wire x;\n    for i in 0..2 { wire i; }\n    wire power;\n}",
    constant_declared_twice: "chip Pair<N, N>() {}\nchip Main() {\n    const K = 1;\n    const K = 2;\n}",
    circular_definition: "const A = B;\nconst B = A;\nchip Main() {\n    let a = b;\n    let b = a;\n    const C = C;\n}",
    not_declared_here: "chip Main(out y) {\n    if false { wire x; }\n    y -- x;\n}",
    wrong_kind_of_name: "const K = 1;\nchip Inner(out q) {}\nchip Main(in a, out y) {\n    let part = Inner();\n    y -- part;\n    y -- a.q;\n    y -- Inner;\n    K();\n    K = a;\n}",
    not_a_constant: "chip Main(in a, out y) {\n    if a { y -- power; }\n}",
    width_mismatch: "chip Main(in a[8], in b[4], out y[8]) {\n    y -- b;\n    y = a & b;\n    y = b;\n    y -- power;\n}",
    port_width: "chip Inner<N>(in a[N]) {}\nchip Main(in x[4]) {\n    Inner<8>(a: x);\n}",
    bus_for_truth: "chip Main(in acc[8], out zero) {\n    zero = !acc;\n    zero = acc ? 1 : 0;\n}",
    does_not_fit: "chip Main(in a[4], out y[4]) {\n    y -- 16;\n    y = a & -1;\n}",
    unknown_width: "chip Main(in a, out y[4]) {\n    y -- [a, 5];\n}",
    out_of_range: "const L = [1, 2];\nchip Main(in a[4], in b, out y) {\n    y -- a[4];\n    y -- a[-1];\n    y -- a[3..1];\n    y -- b[0];\n    y -- L[2];\n}",
    names_in_loops: "chip Inner(out q) {}\nchip Main(out y) {\n    for i in 1..3 { let part = Inner(); }\n    y -- part[0].q;\n    y -- part.q;\n}",
    condition_for_wire: "chip Inner(in a) {}\nchip Main(in x, in y) {\n    Inner(a: x & !y);\n}",
    operator_on_wires: "chip Main(in a, in b, out y) {\n    y = a && b;\n    y = a + b;\n    y = -a;\n}",
    unclear_comparison: "chip Main(in a, in b, in c, out y) {\n    y = a & b == c;\n}",
    connections: "chip Inner(in a, in b, out q) {}\nchip Main(in x) {\n    Inner(q: x);\n    Inner(a: x, b: x, a: x);\n}",
    argument_count: "chip Wide<N>() {}\nchip Plain() {}\nchip Main() {\n    Wide();\n    Plain<1>();\n}",
    arithmetic: "const A = 1 / 0;\nconst B = 1 << -1;\nconst C = [1, 2] + 1;\nconst D = [0; -1];\nconst E = \"text\";",
    functions: "const A = len(3);\nconst B = clog2(-1);\nconst C = all(3);\nconst D = load(3);\nconst E = random(8);",
    clocks: "chip Main() {\n    clock a(low: 1);\n    clock b(low: 1, hihg: 1);\n    clock c(\"012\");\n    clock d(low: 0, high: 0);\n}",
    preset_values: "chip Main() {\n    relay m[2][4];\n    preset m = [1, 2, 3];\n    preset m = [1, 16];\n}",
    preset_image: "chip Main() {\n    relay m[4][8];\n    preset m = load(\"words.hex\");\n    preset m = load(\"none.hex\");\n}",
    presets_disagree: "chip Main() {\n    relay a, b;\n    a -- b;\n    preset a = 1;\n    preset b = 0;\n}",
    false_assertion: "chip Tree<N>() {\n    assert N > 0, \"a tree needs an address\";\n    wire w[N - 1];\n}\nchip Main() {\n    Tree<0>();\n}",
    spec_names: "chip Main(in a, out y) {\n    y = a;\n    spec y == b after 1;\n}",
    spec_functions: "chip Main(in a, out y) {\n    y = driven(a);\n    spec driven(y) after 1;\n    spec y == past(a, 2) after 1;\n    spec past(a) after 1;\n}",
    trail_of_instances_and_loops: "chip Cell<I>(in a[4], out y) {\n    for j in 0..2 { y = a[I + j]; }\n}\nchip Row(in a[4]) {\n    for i in 0..4 { Cell<i>(a); }\n}\nchip Main(in a[4]) {\n    Row(a);\n}",
    one_mistake_in_ten_thousand_chips: "chip Cell<I>(in a[2], out y) {\n    y -- a;\n}\nchip Main(in a[2]) {\n    for i in 0..10_000 { Cell<i % 100>(a); }\n}",
    endless_recursion: "chip Main() {\n    Main();\n}",
    depth_limit: "chip Deep<N>() {\n    Deep<N + 1>();\n}\nchip Main() {\n    Deep<0>();\n}",
    doubling_recursion: "chip Twice<N>() {\n    if N > 0 { Twice<N - 1>(); Twice<N - 1>(); }\n}\nchip Main() {\n    Twice<100>();\n}",
    vast_array: "chip Main() {\n    wire w[1 << 20][1 << 20];\n}",
    vast_condition: "chip Main(in a[1 << 14], out y[1 << 14]) {\n    y = any(a);\n}",
    vast_constant: "const A = 1 << (1 << 40);\nconst B = [[255; 1 << 12]; 1 << 12];",
    vast_loop: "chip Main() {\n    for i in 0..1 << 60 {}\n}",
    vast_nest_of_loops: "chip Main(in k, out y) {\n    for i in 0..100_000 { for j in 0..100_000 { y = k; } }\n}",
    loop_bound: "chip Main() {\n    for i in 0..1 << 70 {}\n}",
    relay_arguments: "chip Main(in set, in b) {\n    relay p(operat: 2);\n    relay q(20);\n    relay r(set, reset: b);\n    relay s(poles: 2, poles: 4);\n    relay t(set: b);\n    relay u(set: b, reset: b, release: 2);\n}",
    relay_values: "chip Main(in a[3], in b) {\n    relay p(operate: 0);\n    relay q(release: 1 << 32);\n    relay r(poles: 0);\n    relay s[2](set: a, reset: b);\n    relay t(set: !b, reset: b);\n}",
    latching_wire: "chip Inner(in a) { relay m(set: a, reset: 0); }\nchip Main(in a, out y, out z[2]) {\n    m[0] -- y;\n    m[1..] = a;\n    z -> [y, other[1]];\n    a -[a]- y else inner.m;\n    let inner = Inner(a: m[1]);\n    relay m[2](set: a, reset: 0), n(set: m[0], reset: 0);\n    let other = [y, m[0]];\n    other[0] -- a;\n}",
    relay_state: "chip Inside(out y) {\n    relay t(operate: 3);\n    y = t.armature;\n}\nchip Main(in a) {\n    relay k, m(set: a, reset: 0);\n    k = m;\n    preset m = 1;\n}\ntest \"t\" for Main { expect k.armature, m.waited; }",
    cable_definitions: "cable A { x, x }\ncable B { b: B }\ncable C { a: Wide }\ncable D { x[-1] }\nconst Wide = 8;\ncable Orders { read }\nchip Main(in a: Order, in b: Main) { a = Orders; Orders(); }",
    cable_uses: "cable A { load[2], read }\ncable B { other[3] }\nchip In(in a: A) {}\nchip Main(in a: A, in b: B, in many[2]: A, out y) {\n    y = a.lod;\n    y = many.read;\n    y = a[1..].read;\n    a -- b;\n    In(a: b);\n    a -- b[..];\n}",
    vast_cable: "cable A { x[1 << 20] }\ncable B { a[1 << 20]: A }",
    shunt_to_zero: "chip Main(in on, in off, inout bus[4]) {\n    relay k;\n    k = on | k;\n    k -[off]- 0;\n    bus -[off]- -> [0; 4];\n}",
    ground_by_other_names: "chip Main(in a) {\n    a -~- gnd;\n    a -~- GND;\n    a -~- grond;\n}",
    load_syntax: "chip Main(in a, in b) {\n    a -(k) b;\n    a -~ b;\n    a -~- b else a;\n}",
    load_operands: "chip Main(in a, in bus[4]) {\n    relay k, pair[2];\n    a -(!k)- ground;\n    a -(1)- ground;\n    bus -(k)- ground;\n    bus -(pair)- ground;\n}",
    always_shorted: "chip Direct() {\n    ground -- power;\n}\nchip Sink(inout low) { low -- ground; }\nchip Joined() {\n    wire w;\n    w -- power;\n    Sink(low: w);\n}\nchip Diodes() {\n    wire m;\n    power -> m -> ground;\n}",
    ground_is_no_coil: "chip Not(in a, out y) { y = !a; }\nchip Main(in a, out y) {\n    y = a & ground;\n    Not(a: ground, y);\n    relay m(set: a, reset: ground);\n    preset ground = 0;\n}",
    misplaced_loads: "chip Main(in a, #[switch] in key) {\n    relay k, j, m(set: a, reset: 0);\n    a -(k)- ground;\n    power -(k)- a;\n    for i in 0..2 { a -(j)- ground; }\n    a -(m)- ground;\n    a -(key)- ground;\n    a -(power)- ground;\n}",
    placed_wire: "chip Feeds(out y) { y -[y]- power; }\nchip Main(in a, out y) {\n    relay k, j, i;\n    clock c(\"01\");\n    a -(k)- ground;\n    a -(j)- ground;\n    a -(i)- k;\n    Feeds(y: j);\n    i -- c;\n}",
    loads_in_series: "chip Main(in on, out y) {\n    relay a, b, c, d, e;\n    wire m;\n    power -(a)- -(b)- ground;\n    power -[on]- -(c)- m;\n    y = m;\n    power -(d)- -~- -(e)- ground;\n}",
    unpowered_with_ground: "chip Main(in on, inout far, out y) {\n    relay open, fine, outside, weak, sunk;\n    power -(open)- -[on]- 0;\n    power -(fine)- -[on]- ground;\n    power -(outside)- far;\n    power -~- weak -[on]- ground;\n    sunk -[on]- ground;\n    y = open & fine & outside & weak & sunk;\n}",
    presets_with_ground: "chip Main(in clear) {\n    relay lost, kept, hold;\n    preset lost = 1, kept = 1;\n    hold = !clear;\n    power -(lost)- -[lost & hold]- ground;\n    power -(kept)- -[kept & !clear]- ground;\n}",
    ground_in_tests: "chip Main(in a[2]) { a -[a]- ground; }\nchip Plain() {}\ntest \"t\" for Main {\n    expect !ground;\n    set ground = 1;\n    preset [a, ground] = 0;\n}\ntest \"u\" for Plain { expect !ground; }",
    constants_are_no_shunts: "const NOP = 0;\nchip Main(in k, in j, inout y, inout bus[8], inout row[4]) {\n    0 -[k]- y;\n    0x0f -[k]- -> bus;\n    y -[k]- j else 0;\n    y -[k]- 0 else j;\n    bus -[k]- NOP;\n    row -[k]- 5;\n    row -[j]- 0;\n    y -- 0;\n}",
    shorted_bus: "chip Main(in k, inout one, inout bus[4]) {\n    one -[k]- bus;\n    one -[k]- -> bus;\n    power -[k]- bus;\n}",
    unused: "chip Main() {\n    wire spare;\n    relay k;\n    lamp dark;\n}",
    unpowered_coil: "chip Not(in a, out y) { y = !a; }\nchip Main(out y) {\n    wire lost, k[2];\n    Not(a: lost, y);\n    Not(a: 0, y);\n    k[0] = y;\n    y = all(k);\n}",
    preset_without_coil: "chip Main(out y) {\n    preset y = 1;\n}",
    preset_of_follower: "chip Main(in start, out y) {\n    relay held[2], delay;\n    wire near[2], far[2];\n    power -[held | start]- held;\n    held -> near -> far;\n    start -> delay;\n    preset held[0] = 1, delay = 1;\n    preset far[0] = 1;\n    preset far[1] = 1;\n    y = !delay & !far[0] & !far[1];\n}",
    erased_preset: "chip Main(in clear) {\n    relay lost, kept, hold;\n    preset lost = 1;\n    preset kept = 1;\n    hold = !clear;\n    lost = lost & hold;\n    kept = kept & !clear;\n}",
    allowed_warnings: "#[allow(unused)]\nchip Main(in k, inout one, inout bus[4]) {\n    wire spare;\n    #[allow(shorted_bus, shorted_buss)]\n    one -[k]- bus;\n}",
}

cases! { |compiler, path| drop(compiler.compile(path, None));
    no_chip: "const A = 1;",
    no_top: "chip One() {}\nchip Two() {}",
    generic_top: "chip Wide<N>(in a[N]) {}",
}

cases! { |compiler, path| drop(compiler.compile(path, Some("Wdie<8>")));
    misspelt_top: "chip Wide<N>(in a[N]) {}",
}
