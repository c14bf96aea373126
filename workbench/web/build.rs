//! The linker's options for WebAssembly.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        // The engine adds the code that it makes to the table.
        for option in ["--export-table", "--growable-table", "-zstack-size=8388608"] {
            println!("cargo::rustc-link-arg={option}");
        }
    }
}
