import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { unzipSync } from "fflate";
import { RELAYC } from "../bench.js";
import { Site } from "./site.js";
import { ROOT } from "./wasm.js";

test("a solved level outlasts a reload, and the command grades its export", async (context) => {
  const site = await Site.open(context, "learn.html");
  await site.drag([0, 0], [10, 0]);
  await site.shows("#verdict[data-state=solved]");
  await site.press("#next");
  await site.shows("#level-number", "Level 2");
  await site.visit(`${site.address}learn.html`);
  assert.equal(await site.page.textContent("#level-number"), "Level 2");
  await site.press("#open-levels");
  assert.equal(await site.page.locator("#level-list .solved").count(), 1);
  await site.page.keyboard.press("Escape");
  await site.press("#open-files");
  const files = unzipSync(await site.download("#export"));
  writeFileSync(join(site.folder, "1.board"), files["level-01.board"]);
  const verdict = execFileSync(RELAYC, ["play", "--check", "1", join(site.folder, "1.board")]);
  assert.match(String(verdict), /solved with 0 relays/);
  assert.equal(Buffer.from(files.format).toString(), "relayc-progress 2\n");
  assert.deepEqual(site.troubles, []);
});

test("progress of the released command is imported", async (context) => {
  const site = await Site.open(context, "learn.html");
  const folder = join(ROOT, "workbench/tests/keeping/progress-1");
  await site.press("#open-files");
  const reloaded = site.page.waitForEvent("load");
  await site.page.setInputFiles(
    "#imported",
    readdirSync(folder).map((it) => join(folder, it)),
  );
  await reloaded;
  await site.shows("#level-number", "Level");
  await site.press("#open-levels");
  assert.equal(await site.page.locator("#level-list .solved").count(), 4);
  assert.deepEqual(site.troubles, []);
});

test("a saved board is a chip for the playground", async (context) => {
  const site = await Site.open(context, "draw.html?file=link.board");
  await site.drag([2, 2], [9, 2]);
  await site.choose("label");
  for (const [x, name] of [
    [2, "a"],
    [9, "y"],
  ]) {
    await site.click([x, 2]);
    await site.answer(name);
  }
  await site.press("#save");
  await site.create("main.relay");
  await site.shows("#displays", "light");
  await site.write('use "link.board" as Link;\nchip Main(out y) { Link(a: power, y); }');
  await site.shows("#tree", "Link");
  await site.shows("#displays .lit");
  assert.deepEqual(site.troubles, []);
});
