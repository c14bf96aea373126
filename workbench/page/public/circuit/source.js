// Links to lines of source, which open a dialog unless an editor takes them.

/** @import {Location} from "../../inspector.js" */
import { show } from "../dialogs.js";
import { box, make } from "../dom.js";
import { onReply, send } from "./server.js";

/** Each says whether it has shown the line. @type {((at: Location) => boolean)[]} */
export const editors = [];

/** @param {Location | null} at */
export function sourceLink(at) {
  if (!at) return "";
  const onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    if (!editors.some((open) => open(at))) send({ type: "source", at });
  };
  const text = `${at.file.split("/").at(-1)}:${at.line}`;
  return make("button", { className: "link", title: at.file, onclick }, text);
}

onReply("source", ({ at, first, text }) => {
  const lines = text.split("\n").map((line, index) => {
    return make("li", { value: first + index }, line || " ");
  });
  box("source-name").textContent = at.file;
  box("source-lines").replaceChildren(...lines);
  show("source");
  lines[at.line - first]?.setAttribute("aria-current", "true");
  lines[at.line - first]?.scrollIntoView({ block: "center" });
});
