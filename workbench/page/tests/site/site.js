// The site that `workbench/site` has built, served from a sub-folder by a plain file host.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { Bench } from "../bench.js";
import { SITE } from "./wasm.js";

const FOLDER = "/some/folder/";
const KINDS = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

export class Site extends Bench {
  /** What was asked of any other place, or was not found. */
  strays = [];

  static async open(context, page, device = undefined) {
    const site = new Site();
    const host = createServer(async ({ url }, response) => {
      const name = url.split("?")[0].slice(FOLDER.length) || "index.html";
      const file = url.startsWith(FOLDER) && (await readFile(join(SITE, name)).catch(() => null));
      if (!file) site.strays.push(url);
      response.writeHead(file ? 200 : 404, {
        "content-type": KINDS[extname(name)] ?? "application/octet-stream",
      });
      response.end(file || "");
    });
    await once(host.listen(0, "127.0.0.1"), "listening");
    context.after(() => site.close().finally(() => (host.close(), host.closeAllConnections())));
    site.address = `http://127.0.0.1:${host.address().port}${FOLDER}`;
    await site.openPage(device);
    site.page.on(
      "request",
      (it) =>
        it.url().includes(site.address.slice(0, -FOLDER.length)) || site.strays.push(it.url()),
    );
    await site.visit(site.address + page);
    return site;
  }

  shows(selector, hasText = undefined) {
    return this.page.locator(selector, { hasText }).first().waitFor();
  }

  /** In place of all that the editor has. */
  async write(text) {
    await this.page.click(".cm-content");
    await this.page.keyboard.press("Control+a");
    await this.page.evaluate((text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      const paste = Object.assign(new Event("paste", { bubbles: true }), { clipboardData });
      document.activeElement.dispatchEvent(paste);
    }, text);
  }

  async create(file) {
    await this.page.evaluate((file) => void (globalThis.prompt = () => file), file);
    await this.press("#open-files");
    await this.page.click("#new-file");
  }

  /** Gives the link. */
  async share() {
    await this.page.evaluate(() => {
      navigator.clipboard.writeText = async (text) => void (globalThis.copied = text);
    });
    await this.press("#share");
    return this.page.evaluate(() => globalThis.copied);
  }

  /** Gives the bytes of the file that a click would download. */
  async download(selector) {
    await this.page.evaluate(() => {
      HTMLAnchorElement.prototype.click = () => {};
      URL.createObjectURL = (blob) => ((globalThis.downloaded = blob), "#");
    });
    await this.page.click(selector);
    return Buffer.from(
      await this.page.evaluate(async () => [
        ...new Uint8Array(await globalThis.downloaded.arrayBuffer()),
      ]),
    );
  }

  get troubles() {
    return [...this.errors, ...this.strays];
  }
}
