//! How to mend a fault with the tools of the page. The compiler's own help is for those who type.

use relayc_compiler::Diagnostic;

pub fn advice(fault: &Diagnostic) -> Option<String> {
    let help = fault.help.as_deref().unwrap_or_default();
    let advice = match fault.name {
        "loose_end" => "drag the wire on to a part or a label, or use Erase",
        "detached_label" => "drag wire into the gap, or write a remark with the Note tool",
        "unused_arm" => "drag wire to all four arms, or click the bridge to make it a junction",
        "loose_diode" => "drag wire to both its ends, or click it to turn it",
        "switch_neighbours" => {
            "drag one wire straight through it, and the coil's wire to one side; leave the fourth \
             side free"
        }
        "coil_at_switch" => "move one with the Select tool, and drag wire between them",
        "unconnected" => "drag wire to it, or use Erase",
        "unknown_glyph" | "bare_number" => "use Erase, or write it with the Note tool",
        "wide_label" => "move it with the Select tool to where it touches one wire",
        "two_words" => "move them apart with the Select tool, or write a remark with the Note tool",
        "prose" => "draw the wire longer, or write a remark with the Note tool",
        "letter_as_part" => "rename it with the Label tool, or erase it and place the part",
        "number_as_label" => "rename it with the Label tool; the supply comes from the Power tool",
        "tab" => "open the file in a text editor, and replace each tab with spaces",
        "open_input" => "drag wire up to each input's pin",
        "unknown_chip" | "unnamed_chip" | "open_outline" | "inside_chip" | "unknown_port"
        | "port_bit" | "argument_count" => "erase the chip, and place it anew from Chips",
        "digit_pin" | "digit_bus" => "erase the digit, and place it anew",
        "unreadable_file" => "put the file back, or erase the chip",
        "unused" => "drag wire to the clock's label, or click a wire with the Clock tool",
        _ => help,
    };
    (!advice.is_empty()).then(|| advice.to_owned())
}
