// Parts are edited whole, with a real pointer, and saved as they were drawn.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Bench } from "./bench.js";

const example = (/** @type {string} */ name) => {
  return readFileSync(new URL(`../../../examples/boards/${name}.board`, import.meta.url), "utf8");
};
/** Two far notes, so that the view has room to work in. */
const ROOM = `\n${" ".repeat(40)}"."${"\n".repeat(18)}"."\n`;
const AND = "    A   B\n    |   |\n*---/---/---@--Y\n";
const DIVIDER = "\u200b";

/**
 * Opens `text` with room below it. `saved` gives what is then above that room.
 * @param {import("node:test").TestContext} context
 * @param {string} text @param {Record<string, string>} others
 */
async function editing(context, text, others = {}) {
  const bench = new Bench();
  context.after(() => bench.close());
  const path = (/** @type {string} */ name) => join(bench.folder, `${name}.board`);
  const boards = { ...others, x: text + ROOM };
  for (const [name, board] of Object.entries(boards)) writeFileSync(path(name), board);
  await bench.start(["edit", "x.board"]);
  const file = async () => {
    await bench.press("#save");
    assert.deepEqual(bench.errors, []);
    return readFileSync(path("x"), "utf8");
  };
  const saved = async () => (await file()).replace(/\n {40}"\."[^]*/, "");
  /** @param {[number, number]} from @param {[number, number]} to */
  const select = async (from, to) => {
    await bench.choose("select");
    await bench.drag(from, to);
  };
  return { bench, file, saved, select };
}

/** @param {Bench} bench @param {string} name @param {[number, number]} at */
async function placeChip(bench, name, at) {
  await bench.press("#open-chips");
  await bench.press(`#chip-list [value=${name}]`);
  await bench.click(at);
}

const errors = (/** @type {Bench} */ bench) => bench.page.locator("#problem-list .error").count();
const relays = (/** @type {Bench} */ bench) => bench.page.textContent("#relays");

test("a placed board is a working chip, whatever it and its labels are called", async (context) => {
  const others = { full_adder: example("full_adder"), my_and: AND, carry: AND };
  const { bench, file } = await editing(context, "", others);
  await placeChip(bench, "carry", [6, 6]);
  await placeChip(bench, "my_and", [18, 6]);
  await placeChip(bench, "full_adder", [32, 8]);
  assert.equal(await errors(bench), 0);
  assert.match(await relays(bench), /^19 /);
  const uses = (await file()).matchAll(/^use "(\w+).board" as \1;$/gm);
  assert.deepEqual([...uses].map((line) => line[1]), ["carry", "my_and", "full_adder"]);
  assert.match(await file(), /:a +sum:[^]*:b +carry:[^]*:c +:/);
});

test("a library chip is found by its name, and takes its numbers", async (context) => {
  const { bench, file } = await editing(context, "");
  await bench.press("#open-chips");
  await bench.page.fill("#chip-filter", "Counter");
  await bench.press("#chip-list button >> nth=0");
  await bench.answer("2");
  await bench.click([12, 8]);
  assert.match(await file(), /^use std::\{Counter\};[^]*Counter<2>/);
});

test("a turned chip can be wired, and four turns give the same board", async (context) => {
  const chip = ["==========", ": my_and :", ":A      Y:", ":        :", ":B       :", "=========="];
  const text = `use "my_and.board" as my_and;\n\n\n\n${chip.map((it) => `    ${it}\n`).join("")}`;
  const { bench, saved, select } = await editing(context, text, { my_and: AND });
  await select([3, 2], [6, 5]);
  for (let turns = 0; turns < 4; turns++) await bench.press("#rotate");
  assert.equal(await saved(), text);
  await bench.press("#mirror");
  assert.match(await saved(), /:Y {6}A:/);
  await bench.press("#mirror");
  await bench.press("#rotate");
  assert.match(await saved(), /=\n {4}: {2}B A {3}:\n {4}: my_and :\n {4}: {3}Y {4}:/);
  await bench.choose("power");
  for (const x of [7, 9]) await bench.click([x, 3]);
  await bench.choose("wire");
  await bench.drag([8, 9], [8, 11]);
  await bench.choose("label");
  await bench.click([8, 12]);
  await bench.answer("out");
  await bench.page.locator("#port-list button[title=out].lit").waitFor();
});

test("a frame takes whole parts, and nothing outside it", async (context) => {
  const text = `use std::{Not};
"a long note"  =====
*--@  *--@     :Not:
               =====
`;
  const { bench, saved, select } = await editing(context, text);
  await select([0, 0], [3, 1]);
  await bench.press("#clear");
  await select([13, 0], [16, 1]);
  await bench.drag([15, 1], [17, 1], [20, 1]);
  const wall = `${" ".repeat(20)}=====\n`;
  assert.equal(await saved(), `use std::{Not};\n${wall}      *--@          :Not:\n${wall}`);
});

test("a selection floats over other parts until it has room", async (context) => {
  const text = "   a-@\n*-----@\n\n\n\n\n";
  const { bench, saved, select } = await editing(context, text);
  await select([0, 1], [6, 1]);
  await bench.press("#rotate");
  assert.match(await bench.page.textContent("#notice"), /floats/);
  assert.equal(await saved(), text);
  for (let turns = 0; turns < 3; turns++) await bench.press("#rotate");
  await bench.drag([1, 1], [1, 0]);
  assert.equal(await saved(), text);
  await bench.drag([1, 0], [1, 3]);
  assert.equal(await saved(), "   a-@\n\n\n*-----@\n\n\n");
});

test("erasing from an empty cell is undone without the move before it", async (context) => {
  const { bench, saved, select } = await editing(context, "*--@\n");
  await select([0, 0], [3, 0]);
  await bench.drag([1, 0], [6, 0]);
  await bench.choose("erase");
  await bench.drag([2, 0], [3, 0], [6, 0]);
  assert.equal(await bench.kind([5, 0]), undefined);
  await bench.press("#undo");
  assert.equal(await saved(), "     *--@\n");
});

test("neighbours that text would run together stay what was drawn", async (context) => {
  const { bench, saved } = await editing(context, "@-a\n\n  v\n\n\n");
  await bench.choose("label");
  for (const y of [0, 2]) {
    await bench.click([3, y]);
    await bench.answer("b");
  }
  await bench.choose("switch");
  for (const x of [0, 1]) await bench.click([x, 4]);
  assert.equal(await saved(), `@-a${DIVIDER}b\n\n  v${DIVIDER}b\n\n${DIVIDER}//\n`);
  await bench.kill();
  await bench.start(["edit", "x.board"]);
  const kinds = [await bench.kind([2, 2]), await bench.kind([0, 4]), await bench.kind([1, 4])];
  assert.deepEqual(kinds, ["diode", "closer", "closer"]);
  assert.equal(await bench.page.locator("#port-list button[title=a]").count(), 1);
});

test("a renamed label stays on its wire", async (context) => {
  const { bench, saved } = await editing(context, "carry---@\n");
  await bench.choose("label");
  await bench.click([1, 0]);
  await bench.answer("c");
  assert.equal(await saved(), "    c---@\n");
});

test("clocks and `use` lines follow their parts to another board, and away", async (context) => {
  const lines = 'use std::{Not};\nclock c("01");\n';
  const drawing = "   =======\nc--:a   y:--@\n   : Not :\n   =======\n";
  const from = await editing(context, lines + drawing);
  await from.select([0, 0], [12, 3]);
  await from.bench.page.evaluate(() => {
    navigator.clipboard.writeText = async (text) => void (document.body.dataset.copied = text);
  });
  await from.bench.press("#copy");
  const copied = await from.bench.page.getAttribute("body", "data-copied");
  await from.bench.kill();

  const { bench, saved } = await editing(context, "\n\n\n\n");
  await bench.page.evaluate((text) => {
    const clipboardData = { getData: () => text };
    document.dispatchEvent(Object.assign(new Event("paste"), { clipboardData }));
  }, copied);
  await bench.rest();
  await bench.click([6, 2]);
  assert.equal(await saved(), lines + drawing);
  await bench.choose("erase");
  await bench.click([5, 2]);
  assert.match(await saved(), /^clock c\("01"\);\n\nc--/);
});

test("a board is saved as it was, and a wire is drawn over dots", async (context) => {
  const text = `\ufeff${example("adder")}\n*....@\n......\n`.replaceAll("\n", "\r\n");
  const { bench, file } = await editing(context, text, { full_adder: example("full_adder") });
  assert.equal(await file(), text + ROOM);
  await bench.drag([1, 12], [4, 12]);
  assert.equal(await file(), text.replace("*....@", "*----@") + ROOM);
});

test("the clock tool adds, changes and removes a clock", async (context) => {
  const { bench, saved } = await editing(context, "     --@\n");
  await bench.choose("clock");
  await bench.click([4, 0]);
  // Firefox's driver cannot select what stands in a field for numbers.
  await bench.page.focus("#clock-high");
  for (const key of ["End", "Backspace", "2"]) await bench.page.keyboard.press(key);
  await bench.press("#clock [value=yes]");
  assert.equal(await saved(), "clock clk(low: 4, high: 2);\n  clk--@\n");
  await bench.page.locator("#port-list button[title=clk]").waitFor({ state: "detached" });
  await bench.click([3, 0]);
  assert.equal(await bench.page.inputValue("#clock-high"), "2");
  await bench.page.fill("#clock-name", "k");
  await bench.page.fill("#clock-pattern", "011");
  await bench.press("#clock [value=yes]");
  assert.equal(await saved(), 'clock k("011");\n    k--@\n');
  await bench.click([4, 0]);
  await bench.press("#clock-remove");
  assert.equal(await saved(), "    k--@\n");
});

test("starting a level over can be undone", async (context) => {
  const bench = new Bench();
  context.after(() => bench.close());
  await bench.start(["play", "--progress", "progress"]);
  await bench.drag([2, 0], [4, 0]);
  await bench.press("#start-over");
  assert.equal(await bench.kind([3, 0]), undefined);
  await bench.press("#undo");
  assert.equal(await bench.kind([3, 0]), "wire");
});
