import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Bench } from "./bench.js";

const BOARD = "*         @\n";
const DRAFT = ".x.board.draft-1";
const PLAY = ["play", "--progress", "progress"];

const source = (/** @type {string} */ path) => new URL(`../../${path}`, import.meta.url);

/** @param {import("node:test").TestContext} context */
function prepare(context) {
  const bench = new Bench();
  context.after(() => bench.close());
  const path = (/** @type {string} */ name) => join(bench.folder, name);
  fs.writeFileSync(path("x.board"), BOARD);
  return { bench, path };
}

/** @param {() => unknown} isSo */
async function until(isSo) {
  for (let tries = 0; !(await isSo()); tries++) {
    assert.ok(tries < 400, `it never came true: ${isSo}`);
    await sleep(50);
  }
}

/** Leaves the page open, and gives what the server said. @param {Bench} bench */
async function stop(bench, signal) {
  let said = "";
  bench.server.stderr.on("data", (text) => (said += text));
  bench.server.kill(signal);
  await once(bench.server, "close");
  await bench.page.locator("#offline").waitFor();
  return said;
}

/** Waits for the open page to come back. @param {Bench} bench */
async function restart(bench) {
  const [program, ...words] = bench.server.spawnargs;
  bench.server = spawn(program, words, { cwd: bench.folder });
  const [address] = await once(createInterface(bench.server.stdout), "line");
  await bench.page.waitForURL(address);
}

for (const signal of ["SIGINT", "SIGKILL"]) {
  test(`a stroke outlasts ${signal}, and the page comes back`, async (context) => {
    const { bench, path } = prepare(context);
    await bench.start(["edit", "x.board"]);
    await bench.drag([0, 0], [10, 0]);
    if (signal === "SIGKILL") await until(() => fs.existsSync(path(DRAFT)));
    const said = await stop(bench, signal);
    if (signal === "SIGINT") assert.match(said, /`x.board` is not saved/);
    assert.equal(fs.statSync(path(DRAFT)).mode & 0o77, 0);
    assert.equal(fs.readFileSync(path("x.board"), "utf8"), BOARD);
    await restart(bench);
    await bench.press("#draft [value=restore]");
    assert.equal(await bench.kind([1, 0]), "wire");
    await bench.press("#save");
    await until(() => !fs.existsSync(path(DRAFT)) && !fs.existsSync(path(".x.board.draft-2")));
    assert.notEqual(fs.readFileSync(path("x.board"), "utf8"), BOARD);
    assert.deepEqual(bench.errors, []);
  });
}

test("the page tells another program on its port no secret", async (context) => {
  const { bench } = prepare(context);
  await bench.start(["edit", "x.board"]);
  const { port, search } = new URL(bench.address);
  await stop(bench, "SIGKILL");
  const heard = [];
  const other = createServer(({ url, headers }, response) => {
    heard.push(JSON.stringify([url, headers]));
    response.end(`${port} ${"0".repeat(40)}`);
  });
  context.after(() => other.close());
  other.listen(Number(port), "127.0.0.1");
  await bench.page.getByText("cannot come back by itself").waitFor();
  assert.ok(heard.every((it) => it.startsWith('["/proof?') && !it.includes(search.slice(8))));
  assert.equal(bench.page.url(), bench.address);
});

test("the board, its chips and its folder are followed on disk", async (context) => {
  const { bench, path } = prepare(context);
  await bench.start(["edit", "x.board"]);
  fs.writeFileSync(path("Pass.board"), "a---y\n");
  const chip = "   ========\n*--:a    y:--@--q\n   : Pass :\n   ========\n";
  fs.writeFileSync(path("x.board"), `use "Pass.board" as Pass;\n${chip}`);
  await bench.page.locator("#port-list button[title=q].lit").waitFor();
  await bench.press("#open-chips");
  await bench.page.locator("#chip-list [value=Pass]").waitFor();
  await bench.page.keyboard.press("Escape");
  fs.writeFileSync(path("Pass.board"), "a-<-y\n");
  await bench.page.locator("#port-list button[title=q]:not(.lit)").waitFor();
  fs.rmSync(path("x.board"));
  await bench.page.getByText("is gone from its folder").waitFor();
  await bench.press("#save-now");
  assert.ok(fs.readFileSync(path("x.board"), "utf8").includes(chip));
  assert.deepEqual(bench.errors, []);
});

test("half a stroke is no solution, and the list marks its draft", async (context) => {
  const { bench } = prepare(context);
  await bench.start(PLAY);
  await bench.press("#open-levels");
  await bench.press("#level-list [value='3']");
  await bench.page.mouse.move(...(await bench.pixel([0, 2])));
  await bench.page.mouse.down();
  for (const corner of [[0, 4], [14, 4], [14, 2], [14, 0], [0, 0], [0, 2], [14, 2]]) {
    await bench.page.mouse.move(...(await bench.pixel(corner)));
    await sleep(100);
  }
  await bench.page.mouse.up();
  await bench.page.locator("#verdict[aria-busy=false][data-state=failed]").waitFor();
  await bench.press("#open-levels");
  assert.equal(await bench.page.locator("#level-list .solved").count(), 0);
  assert.equal(await bench.page.locator("#level-list [value='3'] .draft").count(), 1);
  assert.equal(await bench.page.locator("#level-list .draft").count(), 1);
});

test("released progress opens, and the player chooses a better chip", async (context) => {
  const { bench, path } = prepare(context);
  fs.cpSync(source("tests/keeping/progress-1"), path("progress"), { recursive: true });
  await bench.start(PLAY);
  await bench.press("#open-levels");
  assert.equal(await bench.page.locator("#level-list .solved").count(), 4);
  await bench.press("#level-list [value='10']");
  await bench.page.getByText("Solved with 4 relays").waitFor();
  await bench.press("#renew-chips");
  await bench.page.getByText("Solved with 3 relays").waitFor();
  assert.ok(await bench.page.locator("#older-chips").isHidden());
  await bench.press("#next");
  await bench.press("#open-chips");
  await bench.press("#chip-list [value=Not]");
  await bench.click([22, 8]);
  const draft = () => fs.readFileSync(path("progress/level-11.board"), "utf8");
  await until(() => /use "Not\.\w{16}\.board" as Not;/.test(draft()));
});

test("the last level has an ending", async (context) => {
  const { bench, path } = prepare(context);
  fs.mkdirSync(path("progress"));
  for (const file of fs.readdirSync(source("tests/solutions"))) {
    const [number] = file.split(".");
    const name = number === "32" ? "level-32" : `level-${number}.1-relays.1-ticks.0`;
    fs.cpSync(source(`tests/solutions/${file}`), path(`progress/${name}.board`));
  }
  await bench.start(PLAY);
  await bench.page.getByText("You have solved all 32 levels").waitFor();
  await bench.press("#next");
  assert.equal(await bench.page.textContent("#title"), "Free board");
});
