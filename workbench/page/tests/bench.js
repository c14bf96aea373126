// A running relayc with a browser on its page, worked as a person would work it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { after } from "node:test";
import { launch, touchscreen } from "./browsers.js";

/** @typedef {[number, number]} Cell */

const built = fileURLToPath(new URL("../../../target/debug/relayc", import.meta.url));
export const RELAYC = process.env.RELAYC ?? built;

/** A browser is slow to start, so the tests of a file share one. Each page has its own storage. */
let browser;
after(async () => (await browser)?.close());

export function phone(width = 390, height = 780) {
  return { viewport: { width, height }, hasTouch: true, isMobile: true };
}

export class Bench {
  folder = mkdtempSync(join(tmpdir(), "relayc-"));
  /** @type {string[]} */
  errors = [];

  /** @param {string[]} words @param {import("playwright-core").BrowserContextOptions} [device] */
  async start(words, device) {
    this.server = spawn(RELAYC, [...words, "--port", "0", "--no-open"], { cwd: this.folder });
    [this.address] = await once(createInterface(this.server.stdout), "line");
    await this.openPage(device);
    await this.visit(this.address);
  }

  async openPage(device = { viewport: { width: 1280, height: 760 } }) {
    this.browser ??= await (browser ??= launch());
    this.page = await this.browser.newPage(device);
    this.finger = await touchscreen(this.page);
    this.page.setDefaultTimeout(20_000);
    this.page.on("pageerror", (error) => this.errors.push(error.message));
  }

  /** @param {string} address */
  async visit(address) {
    await this.page.goto(address);
    await this.page.locator("#title").filter({ hasText: /\w/ }).waitFor({ state: "attached" });
    await this.rest();
  }

  /** Gives the server no chance to tidy up. */
  async kill() {
    await this.page?.close();
    if (this.server?.exitCode === null && this.server.kill("SIGKILL")) {
      await once(this.server, "exit");
    }
  }

  async close() {
    await this.kill();
    for (const context of this.browser?.contexts() ?? []) await context.close();
    rmSync(this.folder, { recursive: true });
  }

  /** Waits until every request has been answered and painted. */
  async rest() {
    await this.page.evaluate(async () => {
      for (let calm = 0; calm < 3; calm = document.body.ariaBusy === "true" ? 0 : calm + 1) {
        await new Promise(requestAnimationFrame);
      }
    });
  }

  /** The middle of a cell on the screen. @param {Cell} cell @returns {Promise<Cell>} */
  pixel(cell) {
    return this.page.evaluate(async ([x, y]) => {
      const { camera } = (await import(new URL("main.js", location))).stage;
      const { left, top } = document.getElementById("overlay").getBoundingClientRect();
      const { scale } = camera;
      return [left + (x + 0.5 - camera.x) * scale, top + (y + 0.5 - camera.y) * scale];
    }, cell);
  }

  /** @param {...Cell} cells */
  pixels(...cells) {
    return Promise.all(cells.map((cell) => this.pixel(cell)));
  }

  /** @param {Cell} cell */
  kind(cell) {
    return this.page.evaluate(async (at) => {
      return (await import(new URL("main.js", location))).stage.cellAt(at)?.[2];
    }, cell);
  }

  /** @param {...Cell} corners */
  async drag(...corners) {
    for (const [index, corner] of corners.entries()) {
      await this.page.mouse.move(...(await this.pixel(corner)));
      if (!index) await this.page.mouse.down();
    }
    await this.page.mouse.up();
    await this.rest();
  }

  /** @param {Cell} cell */
  async click(cell, clickCount = 1) {
    await this.page.mouse.click(...(await this.pixel(cell)), { clickCount });
    await this.rest();
  }

  /** @param {...["down" | "move" | "up", finger: number, pixel: Cell]} steps */
  async touch(...steps) {
    for (const step of steps) await this.finger(...step);
    await this.rest();
  }

  /** @param {...Cell} corners */
  async swipe(...corners) {
    const [first, ...rest] = await this.pixels(...corners);
    const moves = rest.map((pixel) => ["move", 0, pixel]);
    await this.touch(["down", 0, first], ...moves, ["up", 0, rest.at(-1) ?? first]);
  }

  /** @param {Cell} cell */
  tap(cell) {
    return this.swipe(cell);
  }

  /** @param {string} selector */
  async tapOn(selector) {
    const control = this.page.locator(selector);
    await control.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await control.boundingBox();
    const middle = [x + width / 2, y + height / 2];
    await this.touch(["down", 0, middle], ["up", 0, middle]);
  }

  /** @param {string} selector */
  async press(selector) {
    await this.page.click(selector);
    await this.rest();
  }

  /** @param {string} tool */
  choose(tool) {
    return this.press(`#tools [value=${tool}]`);
  }

  /** @param {string} text */
  async answer(text) {
    await this.page.fill("#ask-text", text);
    await this.press("#ask [value=yes]");
  }
}
