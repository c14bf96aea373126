//! The linker's options for WebAssembly.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        // The engine adds the code that it makes to the table.
        let table = ["--export-table", "--growable-table"];
        let small = ["--compress-relocations", "--strip-all"];
        for option in table.into_iter().chain(small).chain(["-zstack-size=8388608"]) {
            println!("cargo::rustc-link-arg={option}");
        }
    }
}
