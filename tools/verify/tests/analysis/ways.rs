//! The ways to a dark wire on a board, against trying every set of gaps.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::{Itertools, iproduct};
use rand::RngExt;
use relayc_compiler::{Compiler, MemoryFiles};
use relayc_runtime::Segment;
use relayc_verify::why::{Feed, Moment, Tracer, Way};

use crate::circuits::{Random, bus, compile, seeded};

const SIDE: usize = 3;
const NODES: usize = SIDE * SIDE;
const COILS: &[u8] = b"ABCDEFGHIJKL";

/// A cell of the drawing: of a part, or of the label of a node.
type Gap = (usize, usize);

struct Edge {
    at: Gap,
    ends: [usize; 2],
    /// Whether it conducts from the first end to the second, and back.
    conducts: [bool; 2],
    is_diode: bool,
}

/// Labelled nodes in a square, with switches and diodes between them.
#[derive(Default)]
struct Mesh {
    text: String,
    edges: Vec<Edge>,
    supplied: Vec<usize>,
    set: Vec<usize>,
    lamps: Vec<usize>,
    pulled_in: Vec<char>,
}

fn label(node: usize) -> char {
    (b'a' + node as u8).into()
}

fn label_at(node: usize) -> Gap {
    (node / SIDE * 4, node % SIDE * 8 + 2)
}

impl Mesh {
    fn new(random: &mut Random) -> Self {
        let (mut mesh, mut cells) = (Self::default(), [[' '; 8 * SIDE]; 4 * SIDE]);
        for (node, (y, x)) in
            iproduct!((1..).step_by(4).take(SIDE), (0..8 * SIDE).step_by(8)).enumerate()
        {
            let [is_supply, is_set, has_lamp] = [0.12, 0.06, 0.5].map(|it| random.random_bool(it));
            mesh.supplied.extend(is_supply.then_some(node));
            mesh.set.extend(is_set.then_some(node));
            mesh.lamps.extend(has_lamp.then_some(node));
            let glyphs = [if is_supply { '*' } else { '+' }, '-', if has_lamp { '@' } else { '+' }];
            cells[y][x..x + 3].copy_from_slice(&glyphs);
            cells[y - 1][x + 2] = label(node);
            for is_down in [false, true] {
                if (if is_down { node / SIDE } else { node % SIDE }) == SIDE - 1
                    || random.random_bool(0.25)
                {
                    continue;
                }
                let (at, coil_at, far, diodes) = if is_down {
                    (1..4).for_each(|step| cells[y + step][x] = '|');
                    ((y + 2, x), (y + 2, x + 1), node + SIDE, ['v', '^'])
                } else {
                    cells[y][x + 3..x + 8].fill('-');
                    ((y, x + 5), (y - 1, x + 5), node + 1, ['>', '<'])
                };
                let (is_diode, kind) = (random.random_bool(0.25), random.random_range(0..2));
                let conducts = if is_diode {
                    cells[at.0][at.1] = diodes[kind];
                    [kind == 0, kind == 1]
                } else {
                    let (coil, is_closed) =
                        (COILS[mesh.edges.len()].into(), random.random_bool(0.4));
                    (cells[at.0][at.1], cells[coil_at.0][coil_at.1]) = (['/', '!'][kind], coil);
                    mesh.pulled_in.extend((is_closed == (kind == 0)).then_some(coil));
                    [is_closed; 2]
                };
                mesh.edges.push(Edge { at, ends: [node, far], conducts, is_diode });
            }
        }
        Self { text: cells.iter().map(String::from_iter).join("\n"), ..mesh }
    }

    /// With the parts at `bridged` made wire, and the labels there set.
    fn lights(&self, target: usize, bridged: &[Gap]) -> bool {
        let mut lit: [bool; NODES] = std::array::from_fn(|node| {
            self.supplied.contains(&node)
                || self.set.contains(&node)
                || bridged.contains(&label_at(node))
        });
        for (_, edge, from) in iproduct!(0..NODES, &self.edges, 0..2) {
            lit[edge.ends[1 - from]] |=
                lit[edge.ends[from]] && (edge.conducts[from] || bridged.contains(&edge.at));
        }
        lit[target]
    }

    /// The sets of `gaps` that light `target`, and would not without any one of them.
    fn least_sets(&self, target: usize, gaps: Vec<Gap>) -> BTreeSet<Vec<Gap>> {
        let mut least = BTreeSet::<Vec<Gap>>::new();
        let is_possible = self.lights(target, &gaps);
        for set in gaps.into_iter().sorted().powerset().take_while(|_| is_possible) {
            let is_larger = least.iter().any(|it| it.iter().all(|gap| set.contains(gap)));
            least.extend((!is_larger && self.lights(target, &set)).then_some(set));
        }
        least
    }

    fn gaps(&self, is_diode: bool) -> impl Iterator<Item = Gap> {
        let gaps =
            self.edges.iter().filter(move |it| it.is_diode == is_diode && it.conducts != [true; 2]);
        gaps.map(|it| it.at)
    }
}

#[derive(Default)]
struct Now {
    pulled_in: Vec<Segment>,
    set: Vec<Segment>,
}

impl Moment for Now {
    fn is_pulled_in(&self, coil: Segment) -> bool {
        self.pulled_in.contains(&coil)
    }

    fn is_source(&self, segment: Segment) -> bool {
        self.set.contains(&segment)
    }
}

#[test]
fn each_least_set_of_gaps_has_one_way() {
    let [mut several, mut from_labels, mut lone_diodes, mut stranded] = [0; 4];
    for mut random in seeded(150) {
        let mesh = Mesh::new(&mut random);
        let (text, files) = (&mesh.text, MemoryFiles::default());
        let mut compiler = Compiler::new(&files);
        let drawing = compiler.drawing(Path::new("a.board"), text.as_str().into()).unwrap();
        assert_eq!(compiler.session.diagnostics.error_count(), 0, "{text}");
        let netlist = relayc_runtime::Netlist::flatten(drawing.chip.clone(), Vec::new());
        let named = |name: char| bus(&netlist, &name.to_string())[0];
        let nodes = (0..NODES).map(|node| named(label(node))).collect_vec();
        let now = Now {
            pulled_in: mesh.pulled_in.iter().map(|&it| named(it)).collect(),
            set: mesh.set.iter().map(|&it| nodes[it]).collect(),
        };
        let gaps_of = |way: &Way| {
            let parts = way.hops.iter().filter(|it| !it.conducts).map(|hop| {
                let at = drawing.board.position(hop.part.place(&netlist)).unwrap();
                (at.row as usize, at.column as usize)
            });
            let source = nodes.iter().position(|&it| it == way.source && !way.source_is_on);
            parts.chain(source.map(label_at)).sorted().collect_vec()
        };
        let tracer = Tracer::of(&netlist, &[]);
        for target in 0..NODES {
            let feed = tracer.feed(&now, nodes[target]);
            let said = format!("{text}\n{}: {feed:?}", label(target));
            assert_eq!(feed.is_powered(), mesh.lights(target, &[]), "{said}");
            for way in feed.all_ways() {
                let end = way.hops.iter().fold(way.source, |from, hop| {
                    assert_eq!(hop.part.other_end(netlist.circuit(), from), hop.to, "{said}");
                    hop.to
                });
                assert_eq!(end, nodes[target], "{said}");
            }
            let Feed::Unpowered { nearest, blocked, has_more, .. } = &feed else { continue };
            assert!(nearest.is_sorted_by_key(Way::gaps), "{said}");
            if *has_more || nearest.len() == 8 {
                assert_eq!(nearest.len() + blocked.len(), 8, "{said}");
                continue;
            }

            let supplied = nearest.iter().filter(|it| it.source_is_on);
            let passed = supplied.flat_map(|it| &it.hops).map(|it| it.to).collect_vec();
            let inputs =
                (0..NODES).filter(|it| !mesh.lamps.contains(it) && !passed.contains(&nodes[*it]));
            let (inputs, switches) = (inputs.map(label_at), || mesh.gaps(false));
            let mut expected = mesh.least_sets(target, switches().chain(inputs.clone()).collect());
            let barred: BTreeSet<_> = if expected.iter().any(|it| *it != [label_at(target)]) {
                lone_diodes += blocked.len();
                mesh.gaps(true).map(|it| vec![it]).filter(|it| mesh.lights(target, it)).collect()
            } else {
                stranded += blocked.len();
                let inputs = inputs.filter(|_| expected.is_empty());
                mesh.least_sets(target, switches().chain(mesh.gaps(true)).chain(inputs).collect())
            };
            if expected.is_empty() && barred.is_empty() {
                expected =
                    mesh.least_sets(target, switches().chain((0..NODES).map(label_at)).collect());
            }
            for (ways, sets) in [(nearest, expected), (blocked, barred)] {
                assert_eq!(
                    ways.iter().map(gaps_of).sorted().collect_vec(),
                    Vec::from_iter(sets),
                    "{said}"
                );
            }
            several += usize::from(nearest.iter().map(Way::gaps).unique().count() > 1);
            from_labels +=
                nearest.iter().filter(|it| !it.source_is_on && !it.hops.is_empty()).count();
        }
    }
    let counts = [several, from_labels, lone_diodes, stranded];
    assert!(counts.iter().all(|&it| it > 20), "{counts:?}");
}

#[test]
fn a_ladder_with_countless_ways_gives_the_nearest_and_says_so() {
    let netlist = compile(
        "chip Main(in a, in b, out w[2001]) {
            power -- w[0];
            for i in 0..2000 { w[i] -[a]- w[i + 1];  w[i] -[b]- w[i + 1]; }
        }",
    );
    let feed = Tracer::of(&netlist, &[]).feed(&Now::default(), bus(&netlist, "w")[2000]);
    assert!(matches!(feed, Feed::Unpowered { has_more: true, .. }));
    assert_eq!(feed.ways()[0].gaps(), 2000);
}
