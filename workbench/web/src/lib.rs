//! The workbench, the inspector and the language's help, for a worker in a browser. Its other half is
//! `page/site/worker.js`, which hands it commands as JSON, and keeps the files that it writes.
#![cfg_attr(not(target_family = "wasm"), allow(dead_code, reason = "elsewhere it is only tested"))]

#[cfg(target_family = "wasm")]
mod exports;
mod host;
mod language;
mod worker;
