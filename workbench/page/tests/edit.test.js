import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { Bench } from "./bench.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const LATCH = `"${MARKUP}"

      on
      |
*-+---/---+---@--q
  |       |
  +---/---+
      |   |
      +---+
`;

/** @param {import("node:test").TestContext} context */
async function editing(context, device = undefined) {
  const bench = new Bench();
  context.after(() => bench.close());
  const path = (name = "x") => join(bench.folder, `${name}.board`);
  writeFileSync(path(), LATCH);
  await bench.start(["edit", "x.board"], device);
  return { bench, path, read: (name = "x") => readFileSync(path(name), "utf8") };
}

test("an edit is saved, keeps the notes, and leaves a latch set", async (context) => {
  const { bench, read } = await editing(context);
  const lit = bench.page.locator("#port-list button[title=q].lit");
  await bench.press("#port-list button[title=on]");
  await lit.waitFor();
  await bench.press("#port-list button[title=on]");
  await bench.page.locator("#port-list button[title=on]:not(.lit)").waitFor();
  await bench.press("#step");
  await bench.drag([12, 4], [12, 6], [15, 6]);
  await bench.choose("lamp");
  await bench.click([16, 6]);
  await bench.choose("switch");
  await bench.click([20, 8]);
  assert.equal(await bench.page.locator("#problem-list .error").count(), 1);
  await bench.press("#undo");
  await bench.press("#step");
  assert.equal(await lit.count(), 1);
  await bench.press("#save");
  const lines = ["*-+---/---+-+-@--q", "  |       | |", "  +---/---+ +---@"];
  assert.equal(read(), LATCH.replace(/\*.*\n.*\n.*/, lines.join("\n")));
  assert.deepEqual(bench.errors, []);
});

test("Ctrl+A selects the whole board", async (context) => {
  const { bench, read } = await editing(context);
  for (const key of ["Control+a", "Delete"]) {
    await bench.page.keyboard.press(key);
    await bench.rest();
  }
  await bench.press("#save");
  assert.doesNotMatch(read(), /\*/);
});

test("markup in labels and notes stays text", async (context) => {
  const { bench, read } = await editing(context);
  await bench.choose("label");
  await bench.click([2, 10]);
  await bench.answer(MARKUP);
  await bench.page.locator("#ask-hint", { hasText: MARKUP }).waitFor();
  await bench.page.keyboard.press("Escape");
  await bench.choose("note");
  await bench.click([2, 10]);
  await bench.answer(MARKUP);
  await bench.press("#save");
  assert.equal(read().split(MARKUP).length, 3);
  assert.equal(await bench.page.locator("img[src=x]").count(), 0);
});

test("a change on disk is never overwritten", async (context) => {
  const { bench, path, read } = await editing(context);
  await bench.click([20, 8]);
  writeFileSync(path(), "*-@");
  await bench.press("#save");
  await bench.press("#conflict [value=save_copy]");
  assert.equal(read(), "*-@");
  assert.ok(read("x-2").includes(MARKUP));
});

test("a selection is turned, saved as a chip, and placed", async (context) => {
  const { bench, read } = await editing(context);
  await bench.choose("select");
  await bench.drag([0, 2], [18, 8]);
  await bench.press("#save-chip");
  await bench.answer("Held");
  assert.equal(read("Held"), LATCH.slice(LATCH.indexOf("      on")));
  await bench.press("#mirror");
  assert.equal(await bench.kind([17, 4]), "power");
  await bench.press("#open-chips");
  await bench.press("#chip-list [value=Held]");
  await bench.click([24, 6]);
  await bench.press("#save");
  assert.match(read(), /^use "Held.board" as Held;\n[^]*:on +q:/);
});

test("keys and fingers draw too", async (context) => {
  const phone = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };
  const { bench } = await editing(context, phone);
  await bench.tap([20, 7]);
  assert.equal(await bench.kind([20, 7]), "wire");
  await bench.page.keyboard.press("Control+z");
  await bench.rest();
  assert.equal(await bench.kind([20, 7]), undefined);
});

test("a foreign host or origin is refused", async (context) => {
  const { bench } = await editing(context);
  const status = async (/** @type {Record<string, string>} */ headers) => {
    const [response] = await once(get(bench.address, { headers, agent: false }), "response");
    return response.resume().statusCode;
  };
  assert.equal(await status({}), 200);
  assert.equal(await status({ host: "relay.example" }), 403);
  assert.equal(await status({ origin: "http://relay.example" }), 403);
});

test("the address works after a reload, and not without its secret", async (context) => {
  const { bench } = await editing(context);
  await bench.page.reload();
  await bench.page.locator("#title").filter({ hasText: /\w/ }).waitFor();
  assert.deepEqual(await bench.page.context().cookies(), []);
  const response = await bench.page.goto(new URL(bench.address).origin);
  assert.equal(response.status(), 403);
});
