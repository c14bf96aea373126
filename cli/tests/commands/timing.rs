//! `run --timing`. Which methods run depends on the machine's speed, so no test counts on that.

use crate::{COUNTER, Folder};

/// Each method's name, and the rest of its line.
fn methods(options: &str) -> Vec<(String, String)> {
    let answer = Folder::new(COUNTER).ask(&format!("run main.relay --timing {options}"));
    assert_eq!(answer.status, 0, "{}", answer.said);
    let mut lines = answer.said.lines().skip_while(|it| !it.contains(" s to the first tick; "));
    assert!(lines.next().unwrap().ends_with(" ticks a second"));
    let rows = lines.map_while(|line| line.strip_prefix("  ")).map(|line| line.split_at(13));
    rows.map(|(name, rest)| (name.trim().into(), rest.trim().into())).collect()
}

#[test]
fn each_method_has_a_share_or_a_reason() {
    for options in ["--ticks 20000", "--ticks 1", ""] {
        let methods = methods(options);
        let names = Vec::from_iter(methods.iter().map(|it| it.0.as_str()));
        assert_eq!(names[..4], ["flood", "ticks, events", "ticks, packed", "windows"]);
        assert_eq!(names[4..8], ["domains", "leaps, events", "leaps, packed", "leaps, sweep"]);
        assert_eq!(names[8..], ["leaps, window", "traces", "ticks, sweep"]);
        let shares = methods.iter().map(|(name, rest)| match rest.split_once('%') {
            Some((share, notes)) => {
                assert_eq!(
                    notes.contains("leapt"),
                    name.starts_with("leaps") || name == "traces" || name == "domains",
                    "{rest}"
                );
                share.parse().unwrap()
            }
            None => {
                assert!(rest.starts_with("-  ") && rest.contains(": "), "{name}: {rest}");
                0.0
            }
        });
        assert!((99.5..100.5).contains(&shares.sum::<f64>()), "{options}: {methods:?}");
    }
}

#[test]
fn the_reference_engine_only_floods() {
    assert_eq!(methods("--ticks 100 --engine reference"), [("flood".into(), "100.0%".into())]);
}

#[test]
fn jitter_has_no_methods_to_choose_from() {
    assert_eq!(methods("--ticks 2000 --jitter 10"), []);
}
