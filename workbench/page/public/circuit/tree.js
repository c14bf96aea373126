// The tree of instances. A branch is asked for when it is opened, a part at a time.

/** @import {Child} from "../../inspector.js" */
import { box, icon, make } from "../dom.js";
import { on, onReply, restarts, send } from "./server.js";

/** A branch with more children gets a search. */
const FEW = 20;

/** @param {string[]} path */
const keyOf = (path) => path.join("\n");
/** The paths of those that are open, which outlast a compilation. */
const opened = new Set([""]);
/** @type {Map<string, {list: HTMLElement, filter: string}>} */
const branches = new Map();
/** @type {Map<string, {name: HTMLElement, open: (isOpen: boolean) => void}>} */
const nodes = new Map();
/** @type {string[]} */
let chosen = [];

/** @param {string[]} instance */
export function enter(instance) {
  send({ type: "enter", instance });
}

on("front", (front) => {
  branches.clear();
  nodes.clear();
  const top = front && node([], { name: front.chip, chip: "", children: 1 });
  box("tree").replaceChildren(...(top ? [top] : []));
});

on("instance", (instance) => {
  if (!instance) return;
  nodes.get(keyOf(chosen))?.name.removeAttribute("aria-current");
  chosen = instance.path;
  nodes.get(keyOf(chosen))?.name.setAttribute("aria-current", "true");
  for (const key of chosen.map((_, depth) => keyOf(chosen.slice(0, depth)))) {
    if (!opened.has(key)) nodes.get(key)?.open(true);
    opened.add(key);
  }
});

restarts.push(() => enter(chosen));

onReply("branch", ({ instance, from, total, children }) => {
  const branch = branches.get(keyOf(instance));
  if (!branch) return;
  const [next, { list, filter }] = [from + children.length, branch];
  if (from) list.lastElementChild?.remove();
  else list.replaceChildren();
  list.append(...children.map((child) => node([...instance, child.name], child)));
  if (next === total) return;
  const more = make("button", { className: "link" }, `${(total - next).toLocaleString("en")} more`);
  more.onclick = () => {
    more.disabled = true;
    send({ type: "branch", instance, from: next, filter });
  };
  list.append(make("li", {}, more));
  if (!from && !filter) list.previousElementSibling?.removeAttribute("hidden");
});

/** @param {string[]} path @param {Child} child */
function node(path, { name, chip, children }) {
  const key = keyOf(path);
  const type = make("small", {}, chip === name ? "" : chip);
  const label = make("button", { onclick: () => enter(path) }, name, type);
  if (key === keyOf(chosen)) label.setAttribute("aria-current", "true");
  const [row, list] = [make("div", {}, label), make("ul")];
  const search = make("input", { placeholder: "Search", hidden: children <= FEW });
  const inside = make("section", {}, search, list);
  const twisty = make("button", { title: `What is in ${name}` }, icon("more"));
  const ask = () => {
    branches.set(key, { list, filter: search.value });
    send({ type: "branch", instance: path, from: 0, filter: search.value });
  };
  const open = (/** @type {boolean} */ isOpen) => {
    [twisty.ariaExpanded, inside.hidden] = [String(isOpen), !isOpen];
    opened[isOpen ? "add" : "delete"](key);
    if (isOpen) ask();
  };
  nodes.set(key, { name: label, open });
  if (!children) return make("li", { className: "leaf" }, row);
  [search.oninput, twisty.onclick] = [ask, () => open(Boolean(inside.hidden))];
  row.prepend(twisty);
  open(opened.has(key));
  return make("li", {}, row, inside);
}
