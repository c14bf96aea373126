//! Netlists as files.
