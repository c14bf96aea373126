import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { RELAYC } from "../bench.js";
import { CODE, ROOT, inspect } from "./wasm.js";

test("the WebAssembly is at most 2 MB compressed", () => {
  assert.ok(gzipSync(CODE).length <= 2e6, `${gzipSync(CODE).length} bytes`);
});

// They reach every method, with memories and without. Each output sums up the whole run.
const WORKLOADS = [
  "computer",
  "ram",
  "grid_ram",
  "multiplier",
  "automaton",
  "registers",
  "self_timed",
  "ring_machine",
  "transport_machine",
  "three_clocks",
  "fifo",
];

for (const name of WORKLOADS) {
  test(`${name} runs in WebAssembly as it does natively`, async (context) => {
    const complaints = context.mock.method(console, "error");
    const file = `bench/workloads/${name}.relay`;
    const frame = await inspect(file);
    for (let count = 0; count < 70; count++) frame();
    frame({ type: "run", running: false });
    const { clock, front, displays } = frame();
    const options = ["--ticks", String(BigInt(clock.tick) + 1n), "--format", "json"];
    const { values } = JSON.parse(execFileSync(RELAYC, ["run", file, ...options], { cwd: ROOT }));
    const shown = front.displays.map(({ name }, index) => [name, `0x${displays[index]}`]);
    assert.ok(clock.tick > 1000, clock.tick);
    assert.deepEqual(Object.fromEntries(shown), values);
    assert.equal(complaints.mock.callCount(), 0);
  });
}
