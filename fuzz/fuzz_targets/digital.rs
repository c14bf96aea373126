#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| relayc_fuzz::compile_file("x.dig", bytes));
