// What this page is about: the circuit in its address, or else the one that was open last.

/** @import {Circuit} from "./examples.js" */
import { notify } from "../public/dialogs.js";
import { EXAMPLES, circuitOf, queryOf } from "./examples.js";
import { unpack } from "./share.js";
import { areEqual, encoded, own, page, read, write } from "./store.js";

const LAST = `.last-${page}`;

async function shared() {
  return unpack(location.hash).catch(() => {
    notify("That link cannot be read. It may have been cut short on its way.");
    return null;
  });
}

const last = circuitOf(new TextDecoder().decode(own.get(LAST)));
const usual = page === "draw" ? { file: "untitled.board" } : EXAMPLES[0];

/** @type {Circuit} */
export const circuit =
  (page === "playground" && location.hash ? await shared() : circuitOf(location.search)) ??
  (last && (read(last.file) || page === "draw") ? last : usual);

/** So that a reload, and the next visit, open it as it is now. @param {Partial<Circuit>} change */
export function remember(change) {
  const query = queryOf(Object.assign(circuit, change));
  history.replaceState(null, "", query);
  if (!areEqual(own.get(LAST), encoded(query))) write(LAST, encoded(query));
}

if (page !== "learn") {
  remember({});
  addEventListener("hashchange", () => location.reload());
}
