//! What an editor asks about source text.
