//! `relayc prove` beside ABC's `pdr`, in turns. It prints the table of `docs/performance.md`.
//!
//! Words after `--` choose problems, by a part of their line in `bench/proofs/problems.txt`.

use std::path::Path;
use std::process::{Command, Output};
use std::time::Instant;

const PROBLEMS: &str = include_str!("../../bench/proofs/problems.txt");
const LIMIT: u32 = 60;
/// The best of so many runs counts, but one that takes long is not repeated.
const ROUNDS: usize = 3;
const LONG_SECONDS: f64 = 5.0;

#[derive(Clone, Copy)]
struct Run {
    /// `None` if the time ran out.
    is_proved: Option<bool>,
    seconds: f64,
}

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let is_chosen = |line: &&str| chosen.is_empty() || chosen.iter().any(|it| line.contains(it));
    println!("| Problem | Verdict | ABC | relayc | Ratio |\n|---|---|--:|--:|--:|");
    let rows = Vec::from_iter(PROBLEMS.lines().filter(is_chosen).map(beside_abc));
    let solved = Vec::from_iter(rows.iter().filter(|[abc, _]| abc.is_proved.is_some()));
    let [abc, relayc] = [0, 1].map(|tool| solved.iter().map(|it| it[tool].seconds).sum::<f64>());
    let (count, ratio) = (solved.len(), abc / relayc);
    println!("| The {count} that ABC solves | | {abc:.2} s | {relayc:.2} s | {ratio:.2}× |");
    let is_solved = |row: &&[Run; 2]| row[1].is_proved.is_some();
    let (all, shared) = (rows.iter().filter(is_solved), solved.into_iter().filter(is_solved));
    println!(
        "\nrelayc solves {} of {}, and {} of ABC's {count}.",
        all.count(),
        rows.len(),
        shared.count()
    );
}

/// Prints a row, and gives ABC's best run and relayc's.
fn beside_abc(problem: &str) -> [Run; 2] {
    let [file, top, verdict] = problem.split(' ').collect::<Vec<_>>()[..] else {
        panic!("`{problem}` is not a file, a chip and a verdict")
    };
    let source =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../bench/proofs/{file}.relay"));
    let relayc = |words: &[&str]| {
        output(
            Command::new(env!("CARGO_BIN_EXE_relayc"))
                .args(words)
                .arg(&source)
                .args(["--top", top]),
        )
    };
    let built = relayc(&["build", "-o", "problem.aig"]);
    assert!(built.status.success(), "{top}: {built:?}");
    let abc = || {
        let script = format!("read problem.aig; pdr -T {LIMIT}");
        verdict_in(
            output(Command::new("yosys-abc").args(["-c", &script])),
            ["Property proved", "was asserted", "UNDECIDED"],
        )
    };
    let own = || {
        verdict_in(
            relayc(&["prove", &format!("--max-seconds={LIMIT}")]),
            [" 0 false, 0 unknown\n", " 1 false", " 1 unknown"],
        )
    };
    let tools: [&dyn Fn() -> Option<bool>; 2] = [&abc, &own];
    let mut best = [Run { is_proved: None, seconds: f64::INFINITY }; 2];
    for (round, tool) in (0..ROUNDS).flat_map(|round| [(round, 0), (round, 1)]) {
        if round == 0 || best[tool].seconds < LONG_SECONDS {
            let (started, is_proved) = (Instant::now(), tools[tool]());
            assert_ne!(is_proved, Some(verdict != "proved"), "{top}: {}", ["ABC", "relayc"][tool]);
            let seconds = started.elapsed().as_secs_f64().min(best[tool].seconds);
            best[tool] = Run { is_proved, seconds };
        }
    }
    let [abc, own] =
        best.map(|it| it.is_proved.map_or("unknown".into(), |_| format!("{:.2} s", it.seconds)));
    let ratio = best[0].is_proved.and(best[1].is_proved).map(|_| best[0].seconds / best[1].seconds);
    let ratio = ratio.map_or(String::new(), |it| format!("{it:.2}×"));
    println!("| `{top}` | {verdict} | {abc} | {own} | {ratio} |");
    best
}

/// `words` are what the tool says for proved, false and unknown.
fn verdict_in(output: Output, words: [&str; 3]) -> Option<bool> {
    let text = String::from_utf8_lossy(&output.stdout);
    let found = words.iter().position(|it| text.contains(it));
    [Some(true), Some(false), None][found.unwrap_or_else(|| panic!("no verdict: {output:?}"))]
}

fn output(command: &mut Command) -> Output {
    let output = command.current_dir(env!("CARGO_TARGET_TMPDIR")).output();
    output.unwrap_or_else(|error| panic!("{command:?}: {error}"))
}
