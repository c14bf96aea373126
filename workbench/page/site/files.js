// The user's files: opening, exporting and importing them. They are those that the command uses.

import { unzipSync, zipSync } from "fflate";
import { show } from "../public/dialogs.js";
import { icon, make, plural } from "../public/dom.js";
import { addressOf } from "./examples.js";
import { stop } from "./link.js";
import { areEqual, encoded, examples, own, page, write } from "./store.js";

const MOST_BYTES = 64 << 20;
const CIRCUIT = /\.(relay|board|asm|rnet|png|dig|json|blif|aag|aig|s?v|net|kicad_(sch|pcb))$/i;
/** What a new file starts with, by its ending. @type {Record<string, string | undefined>} */
const BEGINNINGS = {
  relay: "chip Main(in button) {\n    lamp light;\n    power -[button]- light;\n}\n",
  board: "",
  asm: '#include "examples/computer/rules.asm"\n\nloop:\n    in a\n    show a\n    jmp loop\n',
};
const isLevels = page === "learn";

/** Drafts, and what some systems add to an archive. @param {string} path */
const isHidden = (path) => /(^|\/)(\.|__MACOSX)/.test(path);
const paths = () => [...own.keys()].filter((path) => !isHidden(path)).sort();

/** @param {string} name @param {Uint8Array} bytes */
function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes.slice()]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A changed example needs the others. */
function exportAll() {
  const files = [...own].filter(([path]) => !isHidden(path));
  const needed = files.some(([path]) => examples.has(path)) ? [...examples] : [];
  download(
    `relayc-${isLevels ? "levels" : "files"}.zip`,
    zipSync(Object.fromEntries([...needed, ...files])),
  );
}

/** @param {File} file @returns {Promise<[string, Uint8Array][]>} */
async function contentsOf(file) {
  let size = file.size;
  const check = () => {
    if (size > MOST_BYTES) throw new Error(`it holds more than ${MOST_BYTES >> 20} MB`);
  };
  check();
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (!/\.zip$/i.test(file.name)) return [[file.name, bytes]];
  const unzipped = unzipSync(bytes, {
    filter({ name, originalSize }) {
      size += originalSize;
      check();
      return !name.endsWith("/") && !isHidden(name.replace(/^\.\//, ""));
    },
  });
  // Progress is one flat folder, whatever that was called.
  const plain = (/** @type {string} */ it) =>
    it.replaceAll("\\", "/").replace(isLevels ? /.*\// : /^\.?\//, "");
  return Object.entries(unzipped).map(([path, contents]) => [plain(path), contents]);
}

/** @param {File[]} chosen */
async function importAll(chosen) {
  const files = [];
  for (const file of chosen) {
    try {
      files.push(...(await contentsOf(file)));
    } catch (error) {
      const cause = error instanceof Error ? error.message : error;
      status.textContent = `${file.name} cannot be read: ${cause}.`;
      return;
    }
  }
  const isWork = (/** @type {string} */ path) => !isLevels || path.endsWith(".board");
  const clashes = files.filter(
    ([path, it]) => isWork(path) && own.has(path) && !areEqual(own.get(path), it),
  );
  const names = clashes
    .slice(0, 10)
    .map(([path]) => path)
    .join("\n");
  const question = `Replace ${plural(clashes.length, "file")} that you have?\n\n${names}`;
  if (clashes.length && !confirm(question)) return;
  if (isLevels) stop("It takes in your progress.");
  await Promise.all(files.map(([path, bytes]) => write(path, bytes)));
  if (isLevels) location.reload();
  status.textContent = `You have imported ${plural(files.length, "file")}.`;
  list();
}

async function create() {
  const endings = ".relay, .board, or .asm for a program of the computer";
  const file = prompt(`The name of the new file, which ends in ${endings}`)?.trim();
  if (!file) return;
  const text =
    BEGINNINGS[/^[^./\\][^/\\]*\.(relay|board|asm)$/.exec(file.toLowerCase())?.[1] ?? ""];
  if (text === undefined || own.has(file)) {
    status.textContent = own.has(file) ? `You have a ${file} already.` : `End it in ${endings}.`;
    return;
  }
  await write(file, encoded(text));
  location.assign(addressOf({ file }));
}

/** @param {string} path */
function row(path) {
  const name = path.split("/").at(-1) ?? path;
  const link =
    !isLevels && CIRCUIT.test(path)
      ? make("a", { href: addressOf({ file: path }) }, path)
      : make("span", {}, path);
  const save = make("button", { type: "button", title: `Export ${name}` }, icon("download"));
  save.onclick = () => download(name, own.get(path) ?? new Uint8Array());
  const title = examples.has(path) ? `Undo all your changes to ${name}` : `Delete ${name}`;
  const remove = make("button", { type: "button", title }, icon("clear"));
  remove.onclick = () =>
    confirm(`${title}? That cannot be undone.`) && write(path, null).then(list);
  return make("li", {}, link, save, remove);
}

function list() {
  rows.replaceChildren(...paths().map(row));
}

/** @param {string} id @param {string} text @param {() => unknown} onclick */
const action = (id, text, onclick) =>
  make("button", { id, type: "button", className: "outlined", onclick }, text);

const [rows, status] = [make("ul"), make("p", { role: "status" })];
const picker = make("input", { id: "imported", type: "file", multiple: true, hidden: true });
picker.onchange = () => importAll([...(picker.files ?? [])]).finally(() => (picker.value = ""));
const footer = make(
  "footer",
  {},
  ...(isLevels ? [] : [action("new-file", "New", create)]),
  action("import", "Import", () => picker.click()),
  action("export", "Export all", exportAll),
  make("button", { className: "primary" }, "Close"),
);
const form = make(
  "form",
  { method: "dialog" },
  make("h2", {}, "Your files"),
  status,
  rows,
  picker,
  footer,
);
document.body.append(make("dialog", { id: "files", ariaLabel: "Your files" }, form));

const opener = make(
  "button",
  { id: "open-files", title: "Files: export and import" },
  icon("folder"),
);
opener.onclick = () => {
  status.textContent = isLevels
    ? "Your progress is kept in this browser. Export it to go on with relayc play."
    : "They are kept in this browser until its data is cleared. A board is here once it is saved.";
  list();
  show("files");
};
const logo = document.querySelector("header img");
logo?.replaceWith(make("a", { href: "./", title: "The first page" }, logo.cloneNode()));
document.querySelector("header")?.append(opener);
