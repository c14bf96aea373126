//! What is timed.

#[derive(Clone, Copy)]
pub enum Job {
    /// A long run, beside Verilator on the same relays.
    Run,
    /// The same, while relayc writes every wire to a file with the ending of the workload's name.
    Wave,
    /// The file's test, beside Verilator on its `Main`.
    Test,
    /// Clocks of a design in `bench/imports`, beside Verilator on its own Verilog.
    Import,
}

pub struct Group {
    /// The word that chooses it.
    pub word: &'static str,
    pub title: &'static str,
    pub job: Job,
    /// The name of each, and the output that is compared.
    pub workloads: &'static [(&'static str, &'static str)],
}

pub const GROUPS: [Group; 7] = [
    Group {
        word: "shapes",
        title: "Five shapes",
        job: Job::Run,
        workloads: &[
            ("counter", "count"),
            ("multiplier", "sum"),
            ("picorv32", "result"),
            ("automaton", "row"),
            ("ram", "sum"),
        ],
    },
    Group {
        word: "others",
        title: "Other shapes",
        job: Job::Run,
        workloads: &[
            ("computer", "shown"),
            ("registers", "sum"),
            ("self_timed", "sum"),
            ("shift", "sum"),
            ("grid_ram", "sum"),
        ],
    },
    Group {
        word: "machines",
        title: "Real machines",
        job: Job::Run,
        workloads: &[
            ("ring_machine", "sum"),
            ("microcoded_machine", "sum"),
            ("nibble_machine", "sum"),
            ("transport_machine", "sum"),
            ("accumulator_machine", "sum"),
            ("sliced_machine", "sum"),
            ("buzzer_machine", "sum"),
            ("seal_in_machine", "sum"),
        ],
    },
    Group {
        word: "clocks",
        title: "Several clocks",
        job: Job::Run,
        workloads: &[
            ("two_clocks", "row"),
            ("three_clocks", "sum"),
            ("handshake", "sum"),
            ("fifo", "sum"),
            ("uart", "sum"),
            ("cpu_and_scanner", "sum"),
            ("frequency_counter", "sum"),
            ("life", "sum"),
            ("synth", "sum"),
            ("lifts", "sum"),
            ("motors", "sum"),
            ("gray_queue", "sum"),
            ("exchange", "sum"),
        ],
    },
    Group {
        word: "imports",
        title: "Imports, a clock",
        job: Job::Import,
        workloads: &[("c6288", "sum"), ("s38417", "sum"), ("sin", "sum"), ("soc", "sum")],
    },
    Group {
        word: "waves",
        title: "Waveforms",
        job: Job::Wave,
        workloads: &[
            ("computer.vcd", "shown"),
            ("computer.fst", "shown"),
            ("chain.vcd", "taps"),
            ("chain.fst", "taps"),
        ],
    },
    Group {
        word: "tests",
        title: "Tests",
        job: Job::Test,
        workloads: &[
            ("settle_multiplier", "sum"),
            ("settle_ram", "sum"),
            ("settle_alu", "sum"),
            ("settle_sorter", "sum"),
            ("settle_datapath", "sum"),
            ("settle_bcd", "sum"),
            ("settle_barrel", "sum"),
            ("settle_secded", "sum"),
            ("settle_isqrt", "sum"),
            ("settle_mtf", "sum"),
            ("settle_gcd", "sum"),
            ("settle_divider", "sum"),
            ("settle_network", "sum"),
            ("settle_stack", "sum"),
        ],
    },
];
