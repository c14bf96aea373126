//! Networks of contacts as Boolean functions of their coils.
