//! The standard library of the Relay language, embedded so that `use std` needs no files.

use include_dir::{Dir, include_dir};

static CHIPS: Dir = include_dir!("$CARGO_MANIFEST_DIR/chips");

/// Each file's name and text, in the order of the names.
pub fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    CHIPS.files().filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)))
}
