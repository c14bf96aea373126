import assert from "node:assert/strict";
import { test } from "node:test";
import { Bench } from "./bench.js";

const PLAY = ["play", "--progress", "progress"];

/** @param {Bench} bench */
async function goOn(bench) {
  await bench.page.locator("#verdict[data-state=solved]").waitFor();
  await bench.press("#next");
  await bench.page.locator("#verdict[data-state=failed]").waitFor();
  await bench.rest();
}

test("clicks solve the first levels, and their chips outlast a kill", async (context) => {
  const bench = new Bench();
  context.after(() => bench.close());
  await bench.start(PLAY);
  await bench.drag([0, 0], [10, 0]);
  await goOn(bench);
  await bench.drag([0, 2], [5, 2], [5, 0], [10, 0]);
  await bench.drag([5, 2], [5, 4], [10, 4]);
  await goOn(bench);
  await bench.drag([0, 2], [0, 4], [14, 4], [14, 2]);
  await goOn(bench);
  await bench.drag([2, 0], [6, 0], [6, 4], [2, 4]);
  await bench.drag([6, 2], [12, 2]);
  await goOn(bench);
  await bench.drag([2, 0], [12, 0]);
  await bench.drag([2, 4], [12, 4]);
  await goOn(bench);
  await bench.drag([3, 5], [15, 5]);
  await bench.drag([12, 3], [12, 7]);
  await bench.click([12, 5]);
  assert.equal(await bench.kind([12, 5]), "bridge");
  await goOn(bench);
  await bench.drag([0, 5], [24, 5]);
  for (const x of [8, 16]) {
    await bench.drag([x, 2], [x, 4]);
    await bench.click([x, 5], 2);
  }
  await goOn(bench);
  await bench.drag([0, 5], [16, 5]);
  await bench.drag([8, 2], [8, 4]);
  await bench.click([8, 5], 2);
  await bench.click([8, 5]);
  assert.equal(await bench.kind([8, 5]), "breaker");
  await bench.page.locator("#verdict[data-state=solved]").waitFor();

  await bench.kill();
  await bench.start(PLAY);
  assert.equal(await bench.page.textContent("#level-number"), "Level 8");
  await bench.press("#open-levels");
  assert.equal(await bench.page.locator("#level-list .solved").count(), 8);
  await bench.press("#level-list [value='12']");
  await bench.press("#open-chips");
  await bench.press("#chip-list [value=Not]");
  await bench.click([11, 0]);
  assert.equal(await bench.kind([8, 0]), "chip");
  await bench.drag([14, 0], [23, 0]);
  await bench.drag([17, 0], [17, 3], [5, 3], [5, 0], [8, 0]);
  await bench.page.locator("#verdict[data-state=solved]").waitFor();
  assert.deepEqual(bench.errors, []);
});
