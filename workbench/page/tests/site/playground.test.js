import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { EXAMPLES, addressOf } from "../../site/examples.js";
import { phone } from "../bench.js";
import { Site } from "./site.js";
import { SITE } from "./wasm.js";

const MARKUP = "<img src=x onerror=alert(1)>";

test("an edit has colours, an error and completion, and outlasts a reload", async (context) => {
  const site = await Site.open(context, "playground.html");
  await site.write("// é😀\nchip Main(in button, out light) {\n    light = !buton;\n}\n");
  await site.shows("#faults .error", "buton");
  await site.shows(".cm-lintRange-error", /^buton$/);
  await site.shows(".tok-class", /^Main$/);
  await site.page.dblclick(".cm-lintRange-error");
  await site.page.keyboard.type("butt");
  await site.shows(".cm-tooltip-autocomplete", "button");
  await site.page.locator(".cm-completionLabel", { hasText: "button" }).click();
  await site.shows("#displays .lit");
  assert.equal(await site.page.locator("#faults .error").count(), 0);
  await site.visit(`${site.address}playground.html`);
  await site.shows(".cm-content", "light = !button;");
  assert.deepEqual(site.troubles, []);
});

test("every example opens, and the computer runs its program", async (context) => {
  const site = await Site.open(context, "playground.html");
  for (const example of EXAMPLES) {
    await site.visit(site.address + addressOf(example));
    await site.shows("#relays", /\d/);
    assert.equal(
      await site.page.locator("#faults > *, #problem-list > *").count(),
      0,
      example.title,
    );
  }
  await site.page.fill("#until", "halted");
  await site.page.keyboard.press("Enter");
  await site.shows("#message", "halted holds");
  await site.shows("#editor nav", "primes.asm");
  assert.deepEqual(site.troubles, []);
});

test("a link carries a circuit to another browser, where its text stays text", async (context) => {
  const site = await Site.open(context, "playground.html");
  await site.write(`chip Main(out y) { y = 1; }\ntest "${MARKUP}" for Main { print "${MARKUP}"; }`);
  await site.shows("#displays .lit");
  const link = await site.share();
  await site.openPage(phone());
  await site.visit(link);
  await site.shows(".cm-content", MARKUP);
  await site.tapOn("#flip >> text=Circuit");
  await site.tapOn("#tabs [value=tests]");
  await site.tapOn("#run-tests");
  await site.shows("#test-list .passed pre", MARKUP);
  assert.equal(await site.page.locator("main img, #editor img[src=x]").count(), 0);
  await site.openPage();
  await site.visit(link.slice(0, -20));
  await site.shows("#notice", "cannot be read");
  assert.deepEqual(site.troubles, []);
});

test("a test that does not end can be stopped, and an edit starts again", async (context) => {
  const site = await Site.open(context, "playground.html");
  await site.write(`chip Main(in a, out y) { y = a; }
    test "long" for Main { for i in 0..99_999 { for j in 0..999_999 { set a = j % 2; tick; } } }`);
  await site.shows("#displays", "y");
  await site.press("#tabs [value=tests]");
  await site.page.click("#run-tests");
  await site.shows("#test-list .waiting");
  await site.page.click("#busy button");
  await site.shows("#offline", "You have stopped it");
  await site.write("chip Main(out lit) { lit = 1; }");
  await site.shows("#displays .lit");
  assert.deepEqual(site.troubles, []);
});

test("Verilog says that it needs Yosys, and a source in UTF-16 is read", async (context) => {
  const site = await Site.open(context, "playground.html");
  const files = ["a.v", "b.relay"].map((name) => join(site.folder, name));
  writeFileSync(files[0], "module a(input x, output y); assign y = x; endmodule");
  writeFileSync(files[1], "\ufeff// é\r\nchip Main(out y) {\r\n  y = 1;\r\n}\r\n", "utf16le");
  await site.press("#open-files");
  await site.page.setInputFiles("#imported", files);
  await site.page.click("#files a:text('a.v')");
  await site.shows("#faults", "`a.v` needs Yosys, which does not run in a browser");
  await site.visit(`${site.address}playground.html?file=b.relay`);
  await site.shows(".tok-comment", /^\/\/ é$/);
  await site.shows("#displays .lit");
  assert.deepEqual(site.troubles, []);
});

test("an import or a deletion of the open file reaches the editor", async (context) => {
  const site = await Site.open(context, "playground.html");
  await site.write("chip Mine(out y) { y = 1; }");
  await site.shows("#tree", "Mine");
  await site.page.evaluate(() => void (globalThis.confirm = () => true));
  await site.press("#open-files");
  await site.page.click("#files [title^=Undo]");
  await site.shows(".cm-content", "chip SealIn");
  const file = join(site.folder, "a.relay");
  for (const chip of ["Old", "New"]) {
    writeFileSync(file, `// a\r\nchip ${chip}(out y) {\r\n  y = 1;\r\n}\r\n`);
    await site.page.setInputFiles("#imported", file);
    if (chip === "Old") await site.page.click("#files a:text('a.relay')");
    await site.shows(".tok-class", new RegExp(`^${chip}$`));
    await site.page.evaluate(() => void (globalThis.confirm = () => true));
  }
  await site.page.click(".cm-content");
  await site.page.keyboard.press("Control+Home");
  await site.page.keyboard.type("// b");
  await site.press("#open-files");
  const exported = await site.download("#files [title^=Export]");
  assert.equal(String(exported), "// b// a\r\nchip New(out y) {\r\n  y = 1;\r\n}\r\n");
  assert.deepEqual(site.troubles, []);
});

test("a link to an example is not changed by what its reader has done to that", async (context) => {
  const site = await Site.open(context, addressOf(EXAMPLES.at(-1)));
  await site.shows("#editor nav", "primes.asm");
  const link = await site.share();
  await site.write("chip Main(out mine) { mine = 1; }");
  await site.shows("#faults .error");
  await site.page.goto(link);
  await site.shows("#displays", "halted");
  assert.equal(await site.page.locator("#faults .error").count(), 0);
  assert.deepEqual(site.troubles, []);
});

test("a new program runs on the computer", async (context) => {
  const site = await Site.open(context, "playground.html");
  await site.create("mine.asm");
  await site.shows(".cm-content", "show a");
  await site.shows(".digit .lit");
  assert.equal(await site.page.locator("#faults .error").count(), 0);
  assert.deepEqual(site.troubles, []);
});

test("each link of the manual leads to a page or a heading", () => {
  const read = (name) => readFileSync(join(SITE, "manual", name), "utf8");
  const pages = readdirSync(join(SITE, "manual")).filter((name) => name.endsWith(".html"));
  assert.ok(pages.includes("tutorial.html"));
  for (const page of pages) {
    for (const [, path, place] of read(page).matchAll(
      / (?:href|src)="(?!https:)([^"#?]*)#?([^"]*)"/g,
    )) {
      const text = read(path.replace(/\/$/, "/index.html") || page);
      assert.ok(!/^\w/.test(place) || text.includes(`id="${place}"`), `${page}: ${path}#${place}`);
    }
  }
});
