// Compiles a circuit from a string and runs it: `cargo run --example embed`.

use relayc_compiler::{Compiler, MemoryFiles};
use relayc_runtime::EngineKind;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let files = MemoryFiles::default().with("bell.relay", "chip Bell(out ring) { ring = !ring; }");
    let netlist = Compiler::new(&files).compile("bell.relay".as_ref(), None)?;
    let ring = netlist.top_chip().signal("ring".into()).ok_or("the chip has no `ring`")?;
    let mut engine = EngineKind::Fast.start(netlist.circuit(), &netlist.inputs());
    for tick in 0..4 {
        engine.step();
        println!("{tick}: {}", engine.powered(netlist.segment(ring.wires.at(0))));
    }
    Ok(())
}
