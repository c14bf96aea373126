import assert from "node:assert/strict";
import { test } from "node:test";
import { Bench } from "./bench.js";

/** @param {import("node:test").TestContext} context @param {number} level */
async function play(context, level) {
  const bench = new Bench();
  context.after(() => bench.close());
  await bench.start(["play", "--progress", "progress"]);
  await bench.drag([0, 0], [10, 0]);
  await bench.page.locator("#verdict[data-state=solved]").waitFor();
  await bench.press("#open-levels");
  await bench.press(`#level-list [value='${level}']`);
  return bench;
}

test("the board shows the verdict's case, until a label is set by hand", async (context) => {
  const bench = await play(context, 14);
  const says = (/** @type {string} */ text) => bench.page.locator("#verdict", { hasText: text });
  await says("With on pressed, q is dark, but should be lit").waitFor();
  await says("The board shows this case").waitFor();
  assert.equal(await bench.page.locator("#port-list .lit").getAttribute("title"), "on");
  assert.equal(await bench.page.locator("#port-list .wanted").getAttribute("title"), "q");

  await bench.press("#port-list [title=off]");
  await says("the test has stopped").waitFor();
  assert.equal(await bench.page.locator("#port-list .wanted").count(), 0);
  await bench.press("#replay");
  await says("The board shows this case").waitFor();
  assert.equal(await bench.page.locator("#port-list .lit").getAttribute("title"), "on");

  await bench.press("#open-chips");
  assert.equal(await bench.page.textContent("#chip-list small"), "light is always powered.");
  assert.deepEqual(bench.errors, []);
});
