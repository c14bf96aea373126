//! The exam agrees with `relayc test`, and its ticks with those in the names of saved solutions.

use itertools::Itertools;
use relayc_compiler::Compiler;
use relayc_runtime::EngineKind;
use relayc_runtime::lasting::Pace;
use relayc_verify::testing::{Settings, Test, Verdict};
use relayc_workbench::levels::{LEVELS, Level};

use crate::solutions::{chips, mistake, solution};

/// What each solution scored in the first release.
const RELEASED_TICKS: [u64; 32] = [
    1, 1, 1, 8, 8, 8, 7, 3, 7, 8, 7, 2, 8, 19, 22, 8, 8, 8, 11, 19, 162, 108, 302, 782, 956, 2322,
    918, 7, 1032, 330, 1030, 11514,
];

/// The ticks of each test, as the language's own runner takes them, unless one fails.
fn ticks_as_tests(level: &Level, board: &str) -> Option<Vec<u64>> {
    let source = format!("use \"try.board\" as {};\n{}", level.chip(), level.tests);
    let files = chips().with("try.board", board).with("level.relay", source);
    let mut compiler = Compiler::new(&files);
    let module = compiler.open("level.relay".as_ref()).unwrap();
    let tests = Test::all_in(&mut compiler, module, |_| true);
    assert_eq!(tests.len(), level.plan().trials.len());
    let run = |test: &Test| {
        let engine = EngineKind::Fast.start(test.netlist.circuit(), &test.inputs);
        let report = test.run(engine, Settings::default(), &mut Pace::default());
        matches!(report.verdict, Verdict::Passed).then_some(report.ticks)
    };
    tests.iter().map(run).collect()
}

#[test]
fn a_grade_is_what_the_tests_give() {
    let chips = chips();
    for level in LEVELS.iter() {
        for board in [solution(level), level.start, &mistake(level)] {
            let timed = |ticks: Vec<u64>| {
                let trials = ticks.into_iter().zip(&level.plan().trials);
                trials.filter(|(_, trial)| trial.is_timed).map(|(ticks, _)| ticks).sum()
            };
            let grade = level.grade(&chips, "try.board".as_ref(), board);
            let ticks = grade.ok().map(|it| it.score.ticks);
            assert_eq!(ticks, ticks_as_tests(level, board).map(timed), "level {}", level.number);
        }
    }
}

#[test]
fn a_solution_scores_what_it_always_did() {
    let chips = chips();
    let grades = LEVELS.iter().map(|it| it.grade(&chips, "try.board".as_ref(), solution(it)));
    assert_eq!(grades.map(|it| it.unwrap().score.ticks).collect_vec(), RELEASED_TICKS);
}
