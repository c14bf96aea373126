import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Bench, phone } from "./bench.js";

const COMPUTER = fileURLToPath(
  new URL("../../../examples/computer/computer.relay", import.meta.url),
);
const MARKUP = "<img src=x onerror=alert(1)>";
const SEAL = `chip Seal(in start, in stop, out motor) {
    relay k; // ${MARKUP}
    power -[start | k]- -[!stop]- k;
    motor = k;
}
chip Main(#[button] in start, in stop, out motor) { let seal = Seal(start, stop, motor); }
test "${MARKUP}" for Seal { set start = 1; tick 4; set start = 0; tick 2; expect motor == 0; }
`;

async function inspecting(context, source, options = [], device = undefined) {
  const bench = new Bench();
  context.after(() => bench.close());
  writeFileSync(join(bench.folder, "a.relay"), source);
  await bench.start(["edit", "a.relay", ...options], device);
  return bench;
}

const shows = (bench, selector, hasText) =>
  bench.page.locator(selector, { hasText }).first().waitFor();

test("a button lights a lamp, whose ladder says why and leads to its line", async (context) => {
  const bench = await inspecting(context, SEAL, ["--speed", "64"]);
  await bench.press("#switches [title=start]");
  await shows(bench, "#displays .lit");
  await shows(bench, "#switches [title=start][aria-pressed=false]");
  await bench.press("#run");
  await bench.page.locator("#spots rect[data-segment='']").click({ position: { x: 30, y: 10 } });
  await shows(bench, "#instance-name", "seal is a Seal");
  await bench.page.locator("#spots rect").last().click();
  await shows(bench, "#reasons", "seal.motor is powered");
  await bench.press("#reasons >> text=its coil");
  await bench.press("#reasons >> text=Wave");
  await shows(bench, "#wave-rows", "seal.k");
  await shows(bench, "#wave-rows output >> nth=-1", "1");
  const wave = bench.page.locator("#wave-rows canvas").last();
  await wave.hover({ position: { x: (await wave.boundingBox()).width - 10, y: 9 } });
  assert.equal(await wave.getAttribute("title"), "0x1, 1 tick ago");
  await bench.press("#reasons .link >> nth=0");
  assert.equal(await bench.page.textContent("#source [aria-current]"), `    relay k; // ${MARKUP}`);
  assert.deepEqual(bench.errors, []);
});

test("a failed test is replayed, and a save brings the mended one", async (context) => {
  const bench = await inspecting(context, SEAL, [], phone(320, 600));
  await bench.tapOn("#tabs [value=tests]");
  await bench.tapOn("#run-tests");
  await shows(bench, "#test-list .failed", MARKUP);
  await bench.tapOn("#test-list >> text=Replay");
  await shows(bench, "#message", "The test fails in this tick");
  assert.equal(await bench.page.textContent("#tick"), "5");
  assert.equal(await bench.page.locator("main img").count(), 0);
  assert.equal(await bench.page.evaluate(() => document.documentElement.scrollWidth), 320);
  writeFileSync(join(bench.folder, "a.relay"), SEAL.replace("= k;", "= kk;"));
  await shows(bench, "#faults .error", "a.relay:4");
  writeFileSync(join(bench.folder, "a.relay"), SEAL.replace("motor == 0", "motor == 1"));
  await shows(bench, "#tally", "1 passed, 0 failed");
  assert.deepEqual(bench.errors, []);
});

test("keys go down and come up, and a screen has a pixel a lamp", async (context) => {
  const source = "chip Main(in key[8]) { lamp screen[2][64]; key -> screen[1][8..16]; }";
  const bench = await inspecting(context, source, ["--keys", "key", "--speed", "0"]);
  const hasLit = (expected) => {
    return bench.page.waitForFunction((expected) => {
      const { data } = document.querySelector(".screen").getContext("2d").getImageData(0, 0, 64, 2);
      return String([...Array(128).keys()].filter((it) => data[4 * it] > 128)) === String(expected);
    }, expected);
  };
  await bench.page.focus("#speed");
  await bench.page.keyboard.down("ArrowLeft");
  await hasLit([73, 79]);
  await bench.page.keyboard.down("a");
  await hasLit([72, 78]);
  await bench.page.keyboard.up("a");
  await bench.page.waitForTimeout(400);
  await hasLit([73, 79]);
  await bench.page.keyboard.up("ArrowLeft");
  await hasLit([]);
  assert.deepEqual(bench.errors, []);
});

test("the computer takes a program from its folder, and runs until it halts", async (context) => {
  const bench = new Bench();
  context.after(() => bench.close());
  await bench.start(["edit", COMPUTER, "--set", "switches=5"]);
  await bench.press("#tabs [value=memories]");
  await bench.page.selectOption("#image", { label: "programs/factorial.asm" });
  await shows(bench, "#words td:not(.zero)");
  await bench.page.fill("#until", "halted");
  await bench.page.keyboard.press("Enter");
  await shows(bench, "#message", "halted holds");
  const SEGMENTS_OF_120 = 2 + 5 + 6;
  assert.equal(await bench.page.locator(".digit .lit").count(), SEGMENTS_OF_120);
  assert.deepEqual(bench.errors, []);
});

test("a program that is chosen as a file finds what it includes", async (context) => {
  const bench = new Bench();
  context.after(() => bench.close());
  await bench.start(["edit", COMPUTER]);
  await bench.press("#tabs [value=memories]");
  await bench.page.setInputFiles("#brought", join(COMPUTER, "../programs/fibonacci.asm"));
  await shows(bench, "#words td:not(.zero)");
  assert.equal(await bench.page.locator("#faults .error").count(), 0);
});

test("on a phone, the answer to why comes into view", async (context) => {
  const bench = await inspecting(context, SEAL, [], phone(320, 600));
  await bench.tapOn("#displays [title=motor]");
  await shows(bench, "#reasons", "motor is not powered");
  const { y, height } = await bench.page.locator("#reasons").boundingBox();
  assert.ok(y + height <= 601, `${y + height}`);
});
