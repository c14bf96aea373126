// The playground: an editor beside the page of a circuit, the examples, and a link to share.

import { on } from "../public/circuit/server.js";
import { editors } from "../public/circuit/source.js";
import { notify } from "../public/dialogs.js";
import { box, make } from "../public/dom.js";
import { canEdit, open, pane, showTabs } from "./editor.js";
import { EXAMPLES, addressOf } from "./examples.js";
import { linkTo } from "./share.js";
import { own, read } from "./store.js";
import { circuit, remember } from "./subject.js";

const MANUAL = "manual/index.html#manual";

/** All the user's files that the circuit reads. @type {string[]} */
let used = [circuit.file];

/** Without `..`, as files are kept. @param {string} path */
const plain = (path) =>
  decodeURIComponent(
    new URL(path.split("/").map(encodeURIComponent).join("/"), "file:///").pathname.slice(1),
  );
/** @param {string} load */
const imageOf = (load) => plain(load.slice(load.indexOf("=") + 1));

on("file", ({ top, sources, loads }) => {
  // An image that was brought along is gone after a reload.
  const load = loads.filter((it) => read(imageOf(it)));
  const all = [circuit.file, ...load.map(imageOf), ...sources.map(plain)];
  used = [...new Set(all)].filter(read);
  remember({ top: top ?? undefined, load });
  showTabs(used);
});

editors.push(({ file, line }) => {
  if (!canEdit(plain(file))) return false;
  turnTo(0);
  open(plain(file), line);
  return true;
});

const sides = ["Source", "Circuit"].map((text, side) =>
  make("button", { onclick: () => turnTo(side) }, text),
);

/** Where there is room for only one. @param {number} side */
function turnTo(side) {
  sides.forEach((button, index) => (button.ariaPressed = String(index === side)));
}

const options = EXAMPLES.map((it) => make("option", { value: addressOf(it) }, it.title));
const choice = make("select", { id: "circuits", ariaLabel: "Examples" });
choice.append(make("option", { value: "" }, "Examples…"), ...options);
choice.onchange = () => {
  location.assign(choice.value);
  choice.value = "";
};

const share = make("button", { id: "share", className: "outlined" }, "Share");
share.onclick = () => {
  try {
    const link = linkTo(circuit, used);
    const show = () => prompt("Copy this link", link);
    // A page that is not served securely has no clipboard.
    if (!navigator.clipboard) show();
    else
      navigator.clipboard
        .writeText(link)
        .then(() => notify("A link to this circuit is in your clipboard."), show);
  } catch (error) {
    notify(error instanceof Error ? error.message : String(error));
  }
};

box("top-form").before(choice);
box("top-form").after(make("a", { id: "manual", href: MANUAL, target: "manual" }, "Manual"), share);
document.querySelector("main")?.before(pane);
document.body.append(make("div", { id: "flip" }, ...sides));
turnTo(0);
// A program of the user's own is what they have come to edit.
open(circuit.load?.map(imageOf).find((it) => own.has(it) && canEdit(it)) ?? circuit.file);
