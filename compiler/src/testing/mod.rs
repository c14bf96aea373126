//! Running `test` blocks.
