// Usage: node build.js WASM OUT
// Puts the site together: the workbench's own pages, with the scripts of `site` beside theirs.

import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { build } from "esbuild";
import { writeManual } from "./manual.js";

const [wasm, out] = process.argv.slice(2);
const EXAMPLES = "../../examples";
/** No request goes to another host, and no text becomes a script. The editor makes styles. */
const POLICY =
  "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; " +
  "img-src 'self' data:; base-uri 'none'; form-action 'none'";
/** Each page, the one that it is made from, and the scripts that it adds. */
const PAGES = [
  ["index", "site/index.html", ["home"]],
  ["learn", "public/index.html", ["files"]],
  ["draw", "public/index.html", ["files"]],
  ["playground", "public/circuit.html", ["files", "playground"]],
];

rmSync(join(out, "chunks"), { recursive: true, force: true });
const added = new Set(["worker", ...PAGES.flatMap(([, , scripts]) => scripts)]);
const { metafile } = await build({
  entryPoints: {
    main: "public/main.js",
    "circuit/main": "public/circuit/main.js",
    ...Object.fromEntries([...added].map((name) => [name, `site/${name}.js`])),
  },
  plugins: [
    {
      name: "the site's link",
      setup: (it) =>
        it.onResolve({ filter: /\/link\.js$/ }, () => ({ path: resolve("site/link.js") })),
    },
  ],
  outdir: out,
  chunkNames: "chunks/[hash]",
  format: "esm",
  bundle: true,
  splitting: true,
  minify: true,
  metafile: true,
});

const policy = `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`;
writeManual(join(out, "manual"), policy);
for (const [page, source, scripts] of PAGES) {
  const head = scripts.map((name) => `  <script type="module" src="${name}.js"></script>\n`);
  const text = readFileSync(source, "utf8")
    .replace("<html ", `<html data-page="${page}" `)
    .replace("<title>", `${policy}\n  <title>`)
    .replace("</head>", `  <link rel="stylesheet" href="site.css">\n${head.join("")}</head>`);
  writeFileSync(join(out, `${page}.html`), text);
}

for (const folder of ["public", "site"]) {
  for (const name of readdirSync(folder).filter((it) => /\.(css|svg)$/.test(it))) {
    copyFileSync(join(folder, name), join(out, name));
  }
}
copyFileSync(wasm, join(out, "relayc.wasm"));

const examples = readdirSync(EXAMPLES, { recursive: true })
  .filter((name) => /\.(relay|board|asm|hex)$/.test(name))
  .sort()
  .map((name) => [
    relative("../..", join(EXAMPLES, name)),
    readFileSync(join(EXAMPLES, name), "utf8"),
  ]);
writeFileSync(join(out, "examples.json"), JSON.stringify(Object.fromEntries(examples)));

const bundled = Object.keys(metafile.inputs).flatMap(
  (it) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(it)?.[0] ?? [],
);
const licences = [...new Set(bundled)].sort().map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${relative("node_modules", folder)}\n\n${readFileSync(join(folder, file), "utf8")}`;
});
writeFileSync(join(out, "licences.txt"), licences.join("\n\n"));
