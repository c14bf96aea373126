//! The names of warnings, and `#[allow(...)]`.

use relayc_syntax::ast;

use crate::{Diagnostics, listed, warning};

/// What `#[allow(...)]` takes.
pub const WARNINGS: &[&str] = &[
    "back_feed",
    "bypassed_delay",
    "erased_preset",
    "loads_in_series",
    "preset_of_follower",
    "preset_without_coil",
    "shadowed_output",
    "short_circuit",
    "shorted_bus",
    "shunt_to_zero",
    "unpowered_coil",
    "unused",
    "voltage_divider",
];

/// It takes these too. Only packing gives them, so a circuit that was built has not had them yet.
const PACKING_WARNINGS: &[&str] = &["preset_in_hardware", "switch_needs_relay", "switch_or_button"];

pub(crate) fn take_allows(diagnostics: &mut Diagnostics, file: &ast::File) {
    let known = [WARNINGS, PACKING_WARNINGS].concat();
    for allow in file.attributes.iter().filter(|it| it.name.name == "allow") {
        for ast::Ident { name, place } in allow.arguments.iter().filter_map(ast::Expr::name) {
            diagnostics.allow(&name, allow.target);
            if !known.contains(&name.as_str()) {
                diagnostics.report(
                    warning!("unknown_warning", "there is no warning `{name}`")
                        .label(place, "this silences nothing")
                        .help(format!("the warnings are {}", listed(&known)))
                        .suggest(place, &name, &known),
                );
            }
        }
    }
}
