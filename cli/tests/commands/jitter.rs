//! `--jitter`, through the commands.

use crate::Folder;

const LOCK: &str = "chip Main(in k, out leak[4]) {
    wire m[4];
    power -[k]- -> m;
    m -[!k]- -> leak;
    leak = leak;
}
test \"never both\" for Main { for i in 0..4 { pulse k; } expect leak == 0; }";

#[test]
fn a_range_names_just_the_seeds_that_fail_alone() {
    let folder = Folder::new(LOCK);
    for line in ["test main.relay", "run main.relay --set k=1@5 --set k=0@10"] {
        let ask = |seeds: &str| folder.ask(&format!("{line} --poles 4 --jitter {seeds}"));
        let fails = |seed: &u64| ask(&format!("{seed}..={seed}")).status == 1;
        let failing = Vec::from_iter((0..8).filter(fails));
        let (all, first) = (ask("0..8"), failing[0]);
        let said = all.out + &all.said;
        assert!(failing.len() < 8 && all.status == 1, "{said}");
        assert!(said.contains(&format!("{} of 8 seeds fail", failing.len())), "{said}");
        assert!(
            said.contains(&format!("with jitter seed {first}, the timing of these relays matters")),
            "{said}"
        );
        assert!(said.contains("K1 `k` pulls in") || said.contains("K2 `k` pulls in"), "{said}");
        assert!(
            said.contains("`K1`, `K2` are one coil") && said.matches("pulls in").count() < 4,
            "{said}"
        );
        folder.run(&format!("{line} --poles 8 --jitter 0..50"));
    }
}

#[test]
fn a_range_is_refused_where_one_run_is_shown() {
    let folder = Folder::new(LOCK);
    for line in ["run main.relay --trace", "draw main.relay -o x.svg"] {
        folder.refuses(&format!("{line} --jitter 0..3"), 2, "range of seeds");
        folder.run(&format!("{line} --jitter 3 --poles 4"));
    }
    folder.refuses("test main.relay --jitter 5..5", 2, "the range is empty");
}

#[test]
fn a_waveform_shows_the_gap_of_a_changeover() {
    let folder = Folder::new("chip Main(in k, out y[2]) { power -[k]- y[1] else y[0]; }");
    folder.run(
        "run main.relay --set k=1@2 --ticks 5 --jitter 1 --spread 0 --wave y.vcd --wave-only y",
    );
    let wave = folder.read("y.vcd");
    let changes =
        wave.lines().filter(|it| it.starts_with(['#', 'b'])).flat_map(|it| it.split(' ').next());
    assert_eq!(Vec::from_iter(changes), ["#0", "b01", "#23", "b00", "#24", "b10", "#40"]);
}

#[test]
fn times_can_be_given_part_by_part() {
    let folder = Folder::new(LOCK);
    folder.run("test main.relay --poles 4 --jitter all=5/6");
    for said in ["K2 `k` pulls in after 4/8", "--jitter=K2=4/8,all=7/8"] {
        folder.refuses("test main.relay --poles 2 --jitter all=7/8,k2=4/8", 1, said);
    }
    folder.refuses("run main.relay --jitter K99=4/4", 1, "no relay or switch `K99`");
    folder.refuses("run main.relay --jitter K1=4/4,k1=5/5", 2, "given times twice");
    for times in ["K1", "K1=2/8", "K1=4/9", "K1=4", "K1=4/4,"] {
        folder.refuses(&format!("run main.relay --jitter {times}"), 2, "is not as in K2=6/7");
    }
    for line in ["why main.relay leak", "draw main.relay -o x.svg"] {
        folder.run(&format!("{line} --jitter K2=6/7"));
    }
}

#[test]
fn what_a_proof_finds_can_be_run() {
    let lock = LOCK.replace("leak = leak;", "leak = leak; spec always leak == 0;");
    let short = "chip Main(in k) {
        wire y; #[make_before_break] relay j; j -- k; power -[j]- y; y -[!j]- ground; }";
    let steady = "chip Main(in k, out y) {
        relay a, b; a = k; b = !k; y = y & k | !a & !b & k; spec !y after 4; }";
    let inner = "chip Main(in k) { relay a; a -- k; wire x, y; power -[a]- x else y; Inner(x, y); }
        chip Inner(in x, in y) { assume x || y; }";
    for source in [&lock, short, steady, inner] {
        let folder = Folder::new(source);
        let answer = folder.ask("prove main.relay --jitter --poles 4 --format json --wave w.vcd");
        let verdict: serde_json::Value = serde_json::from_str(&answer.out).expect(&answer.said);
        assert_eq!((answer.status, verdict["verdict"].as_str()), (1, Some("false")), "{source}");
        assert!(verdict["times"][0]["part"].is_string() && folder.read("w.vcd").contains("#0"));
        let [test, times, command] =
            ["test", "jitter", "command"].map(|it| verdict[it].as_str().unwrap());
        let ran = folder.ask(command.strip_prefix("relayc ").unwrap());
        assert_eq!(ran.status, i32::from(source == short), "{}", ran.said);
        folder.write("main.relay", format!("{source}\n{test}"));
        let line = format!("test main.relay --only counterexample --poles 4 --jitter {times}");
        folder.refuses(&line, 1, "0 passed, 1 failed");
    }
    assert!(Folder::new(&lock).run("prove main.relay --jitter --poles 8").contains("1 proved"));
}

#[test]
fn a_proof_keeps_to_the_spread_and_the_assumptions() {
    let chip = |rest| {
        Folder::new(&format!(
            "chip Main(in k, out y) {{ relay a, b; a = k; b = k; y = a & !b; {rest} }}"
        ))
    };
    chip("spec always !y;").run("prove main.relay --jitter --spread 0");
    chip("spec always !y;").refuses("prove main.relay --jitter", 1, "these times matter");
    chip("assume !k; spec always !y;").run("prove main.relay --jitter");
    assert!(
        chip("spec reachable y;").run("prove main.relay --jitter").contains("some times get there")
    );
    chip("spec reachable y;").refuses(
        "prove main.relay --jitter --spread 0",
        1,
        "no run from power-on",
    );
    chip("").refuses("prove main.relay --jitter", 1, "nothing to prove");
}
