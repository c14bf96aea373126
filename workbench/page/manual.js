// The manual as pages of the site, for visitors who have no checkout.

import { cpSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join, posix } from "node:path";
import { Marked } from "marked";
import { addressOf } from "./site/examples.js";

const ROOT = "../..";

/** @param {string} source From the checkout's root. */
const pageOf = (source) => (source === "README.md" ? "index" : basename(source, ".md")) + ".html";

/** Nothing, if the site lacks it. @param {string} source @param {string} link */
function addressIn(source, link) {
  if (/^(#|https:)/.test(link)) return link;
  const [path, place] = posix.join(posix.dirname(source), link).split("#");
  if (/^(README|docs\/.*)\.md$/.test(path)) return pageOf(path) + (place ? `#${place}` : "");
  if (path.startsWith("docs/pictures/")) return posix.relative("docs", path);
  return /^examples\/.*\.(relay|board)$/.test(path) ? `../${addressOf({ file: path })}` : "";
}

/** @param {string} out @param {string} policy The tag that bounds what a page may load. */
export function writeManual(out, policy) {
  cpSync(join(ROOT, "docs/pictures"), join(out, "pictures"), { recursive: true });
  const pages = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
  for (const source of ["README.md", ...pages.map((name) => `docs/${name}`)]) {
    const marked = new Marked({
      walkTokens(token) {
        if (token.type === "link" || token.type === "image")
          token.href = addressIn(source, token.href);
      },
      renderer: {
        link({ href, tokens }) {
          return href ? false : this.parser.parseInline(tokens);
        },
        heading({ depth, text, tokens }) {
          const id = text
            .toLowerCase()
            .replace(/[^\w -]/g, "")
            .replaceAll(" ", "-");
          return `<h${depth} id="${id}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
        },
      },
    });
    const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
${policy}
<title>${basename(source, ".md")} · relayc</title>
<link rel="icon" href="../logo.svg">
<link rel="stylesheet" href="../layout.css">
<link rel="stylesheet" href="../site.css">
<body class="manual">
<a href="../">relayc</a> · <a href="index.html#manual">Manual</a>
${marked.parse(readFileSync(join(ROOT, source), "utf8"))}`;
    writeFileSync(join(out, pageOf(source)), page);
  }
}
