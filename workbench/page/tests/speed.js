// Measures the page of a circuit and the site, each in turns with `relayc run`. See
// docs/performance.md, which says what RELAYC and PONG have to be.

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Bench, RELAYC } from "./bench.js";
import { Site } from "./site/site.js";
import { ROOT } from "./site/wasm.js";

const [SECONDS, TURNS] = [10, 3];
/** It takes the place of the first example, in the folder of all. */
const COMPUTER = `use "computer/computer.relay"::{Main as Computer};
chip Main(out shown[8]) {
    let computer = Computer(switches: 0);
    preset computer.memory.cells = load("computer/programs/odometer.asm");
    computer.display.q -> shown;
}`;

/** Runs the page at full speed. Gives how far it came, and its frames in the median second. */
async function watch(bench) {
  const [ticks, frames] = await bench.page.evaluate(async (seconds) => {
    const tick = document.getElementById("tick");
    const read = () => Number(tick.textContent.replaceAll(",", ""));
    const frames = Array(seconds + 1).fill(0);
    let last = read();
    const [first, end] = [last, performance.now() + 1000 * seconds];
    Object.assign(document.getElementById("speed"), { value: 99 }).dispatchEvent(
      new Event("input"),
    );
    while (performance.now() < end) {
      await new Promise(requestAnimationFrame);
      if (read() !== last) frames[Math.ceil((end - performance.now()) / 1000)] += 1;
      last = read();
    }
    return [last - first, frames.slice(1).sort((a, b) => a - b)[seconds >> 1]];
  }, SECONDS);
  await bench.kill();
  return { ticks, frames };
}

/** Prints the page's speed as a share of what `run` reaches in the same ticks. */
function compare({ ticks, frames }, words) {
  const { stderr } = spawnSync(RELAYC, ["run", ...words, "--ticks", String(ticks), "--timing"]);
  const share = Number(/ticks in ([\d.]+) s/.exec(stderr)[1]) / SECONDS;
  const millions = (ticks / SECONDS / 1e6).toFixed(1);
  console.log(`${frames} frames and ${millions} million ticks a second`);
  console.log(`${(100 * share).toFixed(0)}% of the ticks a second of run`);
}

for (let turn = 0; turn < TURNS; turn++) {
  test("Pong", async (context) => {
    const bench = new Bench();
    context.after(() => bench.close());
    const image = `computer.rom.cells=${process.env.PONG}`;
    const words = [join(ROOT, "examples/hack/screen.relay"), "--load", image];
    await bench.start(["edit", ...words, "--keys", "key", "--speed", "1"]);
    compare(await watch(bench), words);
  });

  test("the computer in WebAssembly", async (context) => {
    const site = await Site.open(context, "playground.html");
    await site.write(COMPUTER);
    await site.shows("#displays", "shown");
    compare(await watch(site), [join(ROOT, "bench/workloads/computer.relay")]);
  });
}

for (const count of [100_000, 1_000_000]) {
  test(`a tree of ${count} instances`, async (context) => {
    const bench = new Bench();
    context.after(() => bench.close());
    const source = `chip Stage(in a, out y) { y = a; }
      chip Main(in a, out y) {
        wire w[${count + 1}];
        a -> w[0];
        for i in 0..${count} { let stage = Stage(a: w[i], y: w[i + 1]); }
        w[${count}] -> y;
      }`;
    writeFileSync(join(bench.folder, "a.relay"), source);
    const start = performance.now();
    await bench.start(["edit", "a.relay"]);
    await bench.page.locator("#tree", { hasText: "stage[0]" }).waitFor();
    console.log(`${(performance.now() - start).toFixed(0)} ms from the command to the tree`);
  });
}
