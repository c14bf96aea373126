//! Netlists as text for other tools.
