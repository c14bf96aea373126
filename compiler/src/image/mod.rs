//! Memory images.
