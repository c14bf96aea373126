// Measures the time from a click to its repaint, on a small board and on one of a million cells.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Bench } from "./bench.js";

const TILE = ["*-+-/--@- ", "  | |     ", "  +-+     ", "          "];

/** @param {number} side */
async function measure(side) {
  const bench = new Bench();
  const rows = Array.from({ length: side }, (_, row) => TILE[row % 4].repeat(side / 10));
  writeFileSync(join(bench.folder, "x.board"), rows.join("\n"));
  await bench.start(["edit", "x.board"]);
  await bench.page.evaluate(async () => {
    const { camera } = (await import("/main.js")).stage;
    camera.fit({ left: 0, top: 0, right: 39, bottom: 23 });
  });
  await bench.rest();
  const times = [];
  for (let x = 6; x < 40; x += 2) {
    const pixel = await bench.pixel([x, 11]);
    await bench.page.mouse.move(...pixel);
    await bench.page.mouse.down();
    const start = performance.now();
    await bench.page.mouse.up();
    await bench.page.evaluate(async () => {
      while (document.body.ariaBusy === "true") await new Promise(requestAnimationFrame);
    });
    times.push(performance.now() - start);
  }
  const median = times.sort((a, b) => a - b)[times.length >> 1];
  console.log(`${side * side} cells: ${median.toFixed(0)} ms`);
  await bench.close();
}

for (const side of [40, 1000]) test(`${side} cells a side`, () => measure(side));
