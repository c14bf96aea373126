//! The station is safe, and its miswired twin is not.

use std::fs;

use serde_json::Value;

use crate::{relayc, root, succeed};

const STATION: &str = "examples/station/station.relay";
const MISWIRED: &str = "examples/station/miswired.relay";

#[test]
fn the_station_is_proved() {
    assert!(succeed(&["prove", STATION, "--max-seconds=600"]).ends_with("0 false, 0 unknown\n"));
}

#[test]
fn the_station_passes_its_tests_as_built() {
    for poles in ["1", "2", "4"] {
        succeed(&["test", STATION, "--jitter=0..10", "--poles", poles]);
    }
}

#[test]
fn the_wrong_contact_passes_the_tests_of_the_station() {
    let source = fs::read_to_string(root().join(STATION)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for file in ["interlocking.relay", "parts.relay"] {
        fs::copy(root().join("examples/station").join(file), folder.path().join(file)).unwrap();
    }
    assert!(source.contains("Station<false>"));
    let path = folder.path().join("twin.relay");
    fs::write(&path, source.replace("Station<false>", "Station<true>")).unwrap();
    succeed(&["test", path.to_str().unwrap()]);
}

#[test]
fn the_wrong_contact_releases_a_route_under_a_train() {
    let output = relayc(&["prove", MISWIRED, "--format=json", "--max-seconds=600"]);
    let lines = String::from_utf8(output.stdout).unwrap();
    let verdicts = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let broken = Vec::from_iter(verdicts.filter(|it| it["verdict"] != "proved"));
    assert_eq!(Vec::from_iter(broken.iter().map(|it| &it["chip"])), ["Throat<1>", "Main"]);
    for verdict in broken {
        assert!(verdict["spec"].as_str().unwrap().ends_with("!held(!track_clear, 5);"));
        assert_eq!((&verdict["ticks"], &verdict["shortest"]), (&23.into(), &true.into()));
    }
}

/// Under jitter, with no other spec than that no route is released under a train.
fn verdict_on_release(file: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(root().join("examples/station")).unwrap().map(Result::unwrap) {
        let source = fs::read_to_string(entry.path()).unwrap();
        let mut pieces = source.split(" spec ");
        let mut kept = pieces.next().unwrap().to_owned();
        for piece in pieces {
            match piece.starts_with("always locks != 0") {
                true => kept += &format!(" spec {piece}"),
                false => kept += piece.split_once(';').unwrap().1,
            }
        }
        fs::write(folder.path().join(entry.file_name()), kept).unwrap();
    }
    let path = folder.path().join(file);
    let words = ["prove", path.to_str().unwrap(), "--jitter", "--format=json", "--max-seconds=600"];
    let lines = String::from_utf8(relayc(&words).stdout).unwrap();
    serde_json::from_str(lines.lines().next().unwrap()).unwrap()
}

#[test]
fn no_times_release_a_route_under_a_train() {
    assert_eq!(verdict_on_release("station.relay")["verdict"], "proved");
}

#[test]
fn the_wrong_contact_is_found_under_jitter_too() {
    assert_eq!(verdict_on_release("miswired.relay")["verdict"], "false");
}
