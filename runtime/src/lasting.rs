//! Waiting for a circuit to settle or repeat.
