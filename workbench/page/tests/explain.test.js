import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Bench } from "./bench.js";

/** @param {import("node:test").TestContext} context @param {string} board */
async function editing(context, board) {
  const bench = new Bench();
  context.after(() => bench.close());
  writeFileSync(join(bench.folder, "x.board"), board);
  await bench.start(["edit", "x.board"]);
  return bench;
}

/** How many pixels of the overlay near a cell are painted. */
function inkAround(/** @type {Bench} */ bench, /** @type {[number, number]} */ cell) {
  return bench.page.evaluate(async ([x, y]) => {
    const { camera } = (await import("/main.js")).stage;
    const [left, top] = [(x + 0.5 - camera.x) * camera.scale, (y + 0.5 - camera.y) * camera.scale];
    const pen = document.getElementById("overlay").getContext("2d");
    const { data } = pen.getImageData(left - 12, top - 12, 24, 24);
    return data.filter((value, index) => index % 4 === 3 && value > 100).length;
  }, cell);
}

test("a click switches a label, and asks why of a lamp", async (context) => {
  const bench = await editing(context, "    a\n    |\n*---/---@--y\n");
  const caption = (hasText = "") => bench.page.locator("#why", { hasText }).waitFor();
  await bench.click([8, 2]);
  await caption("Dark. On its way, 1 switch is open.");
  await bench.click([4, 0]);
  await caption("Lit. Power comes from the supply.");
  await bench.choose("pan");
  await bench.click([4, 0]);
  await caption("Lit. Power comes from a.");
  await bench.page.keyboard.press("Escape");
  await bench.page.locator("#why").waitFor({ state: "hidden" });
  assert.deepEqual(bench.errors, []);
});

test("warnings show from afar, and the list goes to each", async (context) => {
  const bench = await editing(context, `*${"-".repeat(200)}\n\n\n\n\n\n\n\n${"@ ".repeat(60)}\n`);
  const scale = () => {
    return bench.page.evaluate(async () => (await import("/main.js")).stage.camera.scale);
  };
  assert.ok((await scale()) < 6);
  assert.ok((await inkAround(bench, [200, 0])) > 50);
  assert.match(await bench.page.textContent("#unlisted"), /cut short: the board has 11 more/);
  await bench.press("#problem-list button");
  assert.ok((await scale()) >= 31);
  const [x, y] = await bench.pixel([200, 0]);
  const view = await bench.page.locator("#overlay").boundingBox();
  assert.ok(Math.hypot(view.x + view.width / 2 - x, view.y + view.height / 2 - y) < 2);
  assert.deepEqual(bench.errors, []);
});

test("a refused label is asked for again, with what was typed", async (context) => {
  const bench = await editing(context, "*-----@\n");
  await bench.choose("label");
  await bench.click([3, 0]);
  await bench.answer("two words");
  await bench.page.locator("#ask-hint", { hasText: "cannot be a label" }).waitFor();
  assert.equal(await bench.page.inputValue("#ask-text"), "two words");
  await bench.answer("w");
  assert.equal(await bench.kind([3, 0]), "label");
  assert.deepEqual(bench.errors, []);
});
