import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Bench, phone } from "./bench.js";

const BOARD = "*-------@--y\n\n\n\n\n\n*-------@--z\n";
const LAPTOP = { viewport: { width: 1280, height: 800 } };
const SCREENS = [[320, 568], [390, 780], [568, 320], [844, 390], [820, 1100], [1024, 600]];

/** @param {import("node:test").TestContext} context @param {string | null} board None to play. */
async function opened(context, board, device) {
  const bench = new Bench();
  context.after(() => bench.close());
  const path = join(bench.folder, "x.board");
  if (board !== null) writeFileSync(path, board);
  await bench.start(board === null ? ["play", "--progress", "done"] : ["edit", "x.board"], device);
  return { bench, read: () => readFileSync(path, "utf8") };
}

/** @param {Bench} bench */
function camera(bench) {
  return bench.page.evaluate(async () => {
    const { x, y, scale, view, bounds } = (await import("/main.js")).stage.camera;
    return { x, y, scale, view, bounds };
  });
}

/** @param {Bench} bench @param {[number, number]} cell */
async function colour(bench, cell) {
  return bench.page.evaluate(([x, y]) => {
    const canvas = document.getElementById("board");
    const { left, top } = canvas.getBoundingClientRect();
    const [red, green, blue] = canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data;
    return red > 200 ? "lit" : red + green + blue > 150 ? "drawn" : "dark";
  }, await bench.pixel(cell));
}

/** @param {Bench} bench */
async function assertWhole(bench) {
  const { view, bounds } = await camera(bench);
  assert.ok(view.left < bounds.left && view.right > bounds.right, JSON.stringify(view));
  assert.ok(view.top < bounds.top && view.bottom > bounds.bottom, JSON.stringify(view));
}

/** @param {Bench} bench @param {number} number */
async function openLevel(bench, number) {
  await bench.press("#open-levels");
  await bench.press(`#level-list [value='${number}']`);
  await bench.page.locator("#level-number", { hasText: `Level ${number}` }).waitFor();
  await bench.rest();
}

/** The controls that are off the screen, or lie over each other or the board. */
function misplaced() {
  const selector = "header > *, #tools button, [role=toolbar] > *, #overlay, aside, #panel-handle";
  const shown = [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
  const boxes = shown.map((it) => [it.id || it.title || it.tagName, it.getBoundingClientRect()]);
  const meet = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  return boxes.flatMap(([name, box], index) => {
    const isOff = box.left < 0 || box.right > innerWidth + 1 || box.bottom > innerHeight + 1;
    const under = boxes.slice(0, index).filter(([, other]) => meet(box, other));
    return [...(isOff ? [`${name} is off`] : []), ...under.map(([other]) => `${name}, ${other}`)];
  });
}

test("a finger draws, and two fingers only move the view", async (context) => {
  const { bench, read } = await opened(context, BOARD, phone());
  for (const tool of ["wire", "erase", "lamp", "label"]) {
    await bench.tapOn(`#tools [value=${tool}]`);
    const before = await camera(bench);
    const [start, moved, other] = await bench.pixels([2, 0], [4, 2], [7, 4]);
    // The first finger is well on its way when the second lands, and goes on when that has left.
    await bench.touch(["down", 0, start], ["move", 0, moved], ["down", 1, other]);
    const apart = [other[0] + 40, other[1] + 40];
    await bench.touch(["move", 1, apart], ["up", 1, apart], ["move", 0, start], ["up", 0, start]);
    assert.ok((await camera(bench)).scale > before.scale);
    assert.ok(await bench.page.isDisabled("#undo"), tool);
    assert.equal(await bench.page.locator("dialog[open]").count(), 0);
    await bench.tapOn("#fit");
  }
  await bench.tapOn("#tools [value=wire]");
  await bench.swipe([4, 0], [4, 3], [4, 6]);
  await bench.tapOn("#save");
  assert.equal(read(), `*---+---@--y\n${"    |\n".repeat(5)}*---+---@--z\n`);
  await bench.tapOn("#undo");
  assert.ok(await bench.page.isDisabled("#undo"));
  assert.deepEqual(bench.errors, []);
});

test("the wheel and the middle button never draw", async (context) => {
  const { bench } = await opened(context, BOARD);
  const [{ mouse }, [x, y]] = [bench.page, await bench.pixel([3, 3])];
  const before = await camera(bench);
  await mouse.move(x, y);
  await mouse.down({ button: "middle" });
  await mouse.move(x + 100, y + 50, { steps: 3 });
  await mouse.up({ button: "middle" });
  await mouse.wheel(0, 100);
  await bench.rest();
  assert.ok((await camera(bench)).x < before.x);
  assert.ok(await bench.page.isDisabled("#undo"));
});

test("a tap opens the dialog of a label or a note, and it stays open", async (context) => {
  const { bench, read } = await opened(context, BOARD, phone());
  for (const [tool, cell] of [["label", [2, 2]], ["note", [2, 4]]]) {
    await bench.tapOn(`#tools [value=${tool}]`);
    await bench.tap(cell);
    assert.ok(await bench.page.isVisible("#ask"));
    await bench.page.keyboard.type(tool);
    await bench.tapOn("#ask [value=yes]");
  }
  await bench.tapOn("#save");
  assert.match(read(), /label[^]*"note"/);
});

for (const [mode, board] of [["editor", BOARD], ["game", null]]) {
  test(`on small screens, all of the ${mode} is in reach`, async (context) => {
    const { bench } = await opened(context, board, phone());
    if (board === null) await openLevel(bench, 32);
    const height = async (selector) => (await bench.page.locator(selector).boundingBox()).height;
    for (const [width, tall] of SCREENS) {
      await bench.page.setViewportSize({ width, height: tall });
      for (const tool of ["select", "wire"]) {
        await bench.tapOn(`#tools [value=${tool}]`);
        assert.deepEqual(await bench.page.evaluate(misplaced), [], `${width} by ${tall}`);
      }
      assert.ok((await height("aside")) > 130 && (await height("#overlay")) > 200);
      await bench.tapOn("#fit");
      await assertWhole(bench);
      await bench.tapOn("#open-help");
      await bench.tapOn("#help footer button");
    }
    await bench.page.setViewportSize({ width: 320, height: 568 });
    await bench.tapOn("#panel-handle");
    assert.ok((await height("aside")) > 260);
    assert.deepEqual(await bench.page.evaluate(misplaced), []);
  });
}

test("every level is whole and legible on a laptop", async (context) => {
  const { bench } = await opened(context, null, LAPTOP);
  await bench.press("#run");
  for (let number = 32; number > 0; number--) {
    await openLevel(bench, number);
    await assertWhole(bench);
    assert.ok((await camera(bench)).scale >= 16, `level ${number}`);
  }
});

test("a large board is shown whole, and its cells again from near", async (context) => {
  const rows = ["*" + "+".repeat(1998) + "@", ...Array(400).fill("+"), ...Array(40).fill("")];
  const { bench } = await opened(context, [...rows, "@--a"].join("\n"), LAPTOP);
  await assertWhole(bench);
  while ((await colour(bench, [1990, 1])) === "dark") await bench.rest();
  assert.equal(await colour(bench, [1000, 200]), "dark");
  await bench.page.evaluate(async () => {
    (await import("/main.js")).stage.camera.fit({ left: 1980, top: 0, right: 1999, bottom: 9 });
  });
  await bench.rest();
  assert.equal(await bench.kind([1999, 0]), "lamp");
  await bench.press("#fit");
  await assertWhole(bench);
  assert.deepEqual(bench.errors, []);
});

test("a digit is placed, wired and lit", async (context) => {
  const { bench, read } = await opened(context, `*\n${"\n".repeat(12)}${" ".repeat(20)}"end"\n`);
  await bench.press("#take-digit");
  await bench.click([10, 6]);
  await bench.drag([0, 0], [10, 0], [10, 2]);
  assert.equal(await colour(bench, [10, 3.75]), "lit");
  assert.equal(await colour(bench, [10, 6]), "dark");
  await bench.press("#save");
  assert.match(read(), /:g 8 {2}:/);
  assert.equal(await bench.page.locator("#problem-list .error").count(), 0);
});
