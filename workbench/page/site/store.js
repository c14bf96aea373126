// The user's files, which are kept in the browser's database and shared by all its tabs. The levels
// have a folder of their own. In the other, the examples lie under the user's files.

import { createStore, del, entries, set } from "idb-keyval";
import { box, make } from "../public/dom.js";

export const page = document.documentElement.dataset.page;
/** Two sites in the folders of one host keep their files apart. */
const site = new URL(".", location.href).pathname;
const name = `relayc 1 ${site} ${page === "learn" ? "levels" : "work"}`;
const [database, otherTabs] = [createStore(name, "files"), new BroadcastChannel(name)];
export const encoded = (/** @type {string} */ text) => new TextEncoder().encode(text);

/** @param {unknown} cause */
function warn(cause) {
  const text = `This browser does not keep your work (${cause}). Export it from Files.`;
  document.getElementById("unkept")?.remove();
  box("offline").after(make("p", { id: "unkept", className: "floating", role: "alert" }, text));
  isUnkept = true;
  return [];
}

let [isUnkept, unwritten] = [false, 0];
/** @type {Record<string, string>} */
const texts = page === "learn" ? {} : await (await fetch("examples.json")).json();
export const examples = new Map(Object.entries(texts).map(([path, it]) => [path, encoded(it)]));
const stored = /** @type {[string, Uint8Array][]} */ (await entries(database).catch(warn));
export const own = new Map(stored);
/** Each is told who made the change. @type {Set<(path: string, writer: unknown) => void>} */
export const listeners = new Set();

/** @param {string} path */
export const read = (path) => own.get(path) ?? examples.get(path) ?? null;

/** @param {Uint8Array | null | undefined} a @param {Uint8Array | null | undefined} b */
export const areEqual = (a, b) => a?.length === b?.length && !a?.some((it, at) => it !== b?.[at]);

/** @param {string} path @param {Uint8Array | null} bytes @param {unknown} writer */
function note(path, bytes, writer) {
  if (bytes) own.set(path, bytes);
  else own.delete(path);
  for (const listener of listeners) listener(path, writer);
}

/**
 * Without bytes, the file is gone, or is the example again.
 * @param {string} path @param {Uint8Array | null} bytes @param {unknown} [writer]
 */
export async function write(path, bytes, writer) {
  const kept = areEqual(bytes, examples.get(path)) ? null : bytes;
  note(path, kept, writer);
  otherTabs.postMessage([path, kept]);
  unwritten += 1;
  await (kept ? set(path, kept, database) : del(path, database)).catch(warn);
  unwritten -= 1;
}

otherTabs.addEventListener("message", ({ data: [path, bytes] }) => note(path, bytes, otherTabs));
addEventListener(
  "beforeunload",
  (event) => (unwritten || (isUnkept && own.size)) && event.preventDefault(),
);
