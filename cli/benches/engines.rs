//! The two engines on the same circuits, and the time to import a large board.

use std::path::Path;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use relayc_compiler::{Compiler, MemoryFiles};
use relayc_runtime::EngineKind;

const TICKS: u64 = 1_000;

fn engines(criterion: &mut Criterion) {
    let files = MemoryFiles::default()
        .with("parts.relay", include_str!("../../bench/workloads/parts.relay"))
        .with("multiplier.relay", include_str!("../../bench/workloads/multiplier.relay"))
        .with("cpu.relay", include_str!("../../bench/workloads/cpu.relay"));
    for name in ["multiplier", "cpu"] {
        let netlist =
            Compiler::new(&files).compile(Path::new(&format!("{name}.relay")), None).unwrap();
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(TICKS)).sample_size(10);
        for kind in [EngineKind::Fast, EngineKind::Reference] {
            let mut engine = kind.start(netlist.circuit(), &[]);
            group.bench_function(format!("{kind:?}"), |timer| timer.iter(|| engine.run(TICKS)));
        }
    }
}

fn boards(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("board");
    group.sample_size(10);
    for (name, cell) in [("spiral", spiral as fn(_, _, _) -> _), ("bells", bells)] {
        for side in [1_265, 4_000] {
            let rows = (0..side)
                .flat_map(|row| (0..side).map(move |column| cell(row, column, side)).chain(*b"\n"));
            let files = MemoryFiles::default().with("x.board", rows.collect::<Vec<_>>());
            let import = || Compiler::new(&files).compile(Path::new("x.board"), None).unwrap();
            group.bench_function(format!("{name}/{side}"), |timer| timer.iter(import));
        }
    }
}

/// Every second ring is wire, and each has a gap beside a link to the next.
fn spiral(row: usize, column: usize, side: usize) -> u8 {
    let ring = row.min(column).min(side - 1 - row).min(side - 1 - column);
    let is_turned = row == column + 1 && row < side / 2;
    if (row, column) == (0, 0) {
        b'*'
    } else if ring.is_multiple_of(2) != is_turned {
        b'#'
    } else {
        b'.'
    }
}

fn bells(row: usize, column: usize, _: usize) -> u8 {
    [b"*!+..", b".++..", b".....", b".....", b"....."][row % 5][column % 5]
}

criterion_group!(benches, engines, boards);
criterion_main!(benches);
