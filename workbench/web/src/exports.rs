//! What the worker's script calls, and what it is called for.
#![expect(unsafe_code, reason = "imports and exports cannot be declared without it")]

use std::cell::RefCell;
use std::path::Path;

use serde_json::{Value, json};

use crate::host::Browser;
use crate::worker::Worker;

/// What a browser is likely to grant. Below this, the compiler refuses in words.
const MOST_MEMORY: u64 = 2 << 30;

#[link(wasm_import_module = "relayc")]
unsafe extern "C" {
    /// Takes a message in JSON.
    safe fn hear(text: *const u8, length: usize);
}

thread_local! {
    static INPUT: RefCell<Vec<u8>> = RefCell::default();
    static WORKER: RefCell<Worker> = RefCell::new(start());
}

fn tell(message: Value) {
    let text = message.to_string();
    hear(text.as_ptr(), text.len());
}

fn start() -> Worker {
    std::panic::set_hook(Box::new(|panic| {
        tell(json!({"type": "stopped", "text": panic.to_string()}))
    }));
    // Memory is never given back, so what has been freed is not known.
    relayc_runtime::memory::measure_with(|| MOST_MEMORY);
    Worker::new(Box::leak(Box::new(Browser::new(tell))))
}

/// Makes room for the bytes of the next call, and gives where they go.
#[unsafe(no_mangle)]
extern "C" fn room(length: usize) -> *mut u8 {
    INPUT.with_borrow_mut(|input| {
        input.resize(length, 0);
        input.as_mut_ptr()
    })
}

/// They are a name of so many bytes, and then the contents of that file, if it `is_there`.
#[unsafe(no_mangle)]
extern "C" fn put(name: usize, is_there: bool) {
    let mut input = INPUT.take();
    let contents = input.split_off(name);
    let name = String::from_utf8_lossy(&input);
    WORKER.with_borrow(|it| it.host.put(Path::new(&*name), is_there.then_some(contents)));
}

/// They are a command.
#[unsafe(no_mangle)]
extern "C" fn obey() {
    let command = serde_json::from_slice(&INPUT.take()).expect("the script sends a command");
    WORKER.with_borrow_mut(|worker| worker.obey(command));
}
