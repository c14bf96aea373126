#![no_main]

use relayc_compiler::MemoryFiles;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["x.hex", "x.hack", "x.bin"] {
        let source =
            format!("chip Main() {{ relay m[64][12]; m = m; preset m = load({name:?}); }}");
        relayc_fuzz::compile(
            &MemoryFiles::default().with("x.relay", source).with(name, bytes),
            "x.relay",
        );
    }
});
