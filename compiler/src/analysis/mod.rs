//! Answers about a finished netlist.
