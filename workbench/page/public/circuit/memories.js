// A memory as a table, a page at a time, and loading an image into it.

/** @import {Memory, Words} from "../../inspector.js" */
import { notify } from "../dialogs.js";
import { box, button, element, make, plural } from "../dom.js";
import { on, onPainting, onReply, send } from "./server.js";
import { offerTab } from "./tabs.js";
import { decimal, parsed } from "./values.js";

const WORDS_A_PAGE = 256;
/** As a list of numbers, a larger file would not fit in one request. */
const LARGEST_FILE = 3 << 20;

const [choice, image] = ["memory", "image"].map((id) => element(id, HTMLSelectElement));
const [address, brought] = ["address", "brought"].map((id) => element(id, HTMLInputElement));
/** @type {Memory[]} */
let memories = [];
/** @type {Words | null} */
let shown = null;

/** @param {number} first */
function turnTo(first) {
  send({ type: "words", memory: Math.max(0, choice.selectedIndex), first: Math.max(0, first) });
}

on("front", (front) => {
  memories = front?.memories ?? [];
  const options = memories.map(({ name, words, width }) => {
    return make("option", {}, `${name}: ${plural(words, "word")} of ${plural(width, "bit")}`);
  });
  choice.replaceChildren(...options);
  offerTab("memories", memories.length > 0);
  if (shown && shown.memory >= memories.length) turnTo(0);
});

onReply("images", ({ files }) => {
  const options = files.map((value) =>
    make("option", { value }, value.split("/").slice(-2).join("/")),
  );
  image.replaceChildren(make("option", { value: "" }, "Load an image…"), ...options);
  image.hidden = !files.length;
});

onPainting("words", (words) => {
  if (!words) return;
  const { memory, first, values } = words;
  const before = shown?.memory === memory && shown.first === first ? shown.values : values;
  const { width, words: count } = memories[memory];
  const digits = Math.ceil(width / 4);
  const columns = digits <= 2 ? 16 : digits <= 4 ? 8 : digits <= 16 ? 4 : 1;
  const cells = values.map((value, index) => {
    const className = value !== before[index] ? "changed" : value === "0" ? "zero" : "";
    const title = `[${first + index}] = ${decimal(value)}`;
    return make("td", { className, title }, value.padStart(digits, "0"));
  });
  const rows = Array.from({ length: Math.ceil(cells.length / columns) }, (_, row) => {
    const start = make("th", {}, String(first + row * columns));
    return make("tr", {}, start, ...cells.slice(row * columns, (row + 1) * columns));
  });
  box("words").replaceChildren(...rows);
  [shown, choice.selectedIndex] = [words, memory];
  button("words-before").disabled = !first;
  button("words-after").disabled = first + values.length >= count;
});

choice.onchange = () => turnTo(0);
button("words-before").onclick = () => turnTo((shown?.first ?? 0) - WORDS_A_PAGE);
button("words-after").onclick = () => turnTo((shown?.first ?? 0) + WORDS_A_PAGE);
address.onchange = () => {
  const [first, { words }] = [parsed(address.value), memories[choice.selectedIndex]];
  if (first === null || first >= words) notify(`Give an address from 0 to ${words - 1}.`);
  else turnTo(Number(first));
};

image.onchange = () => {
  send({ type: "load", memory: choice.selectedIndex, file: image.value, bytes: null });
  image.value = "";
};
button("bring").onclick = () => brought.click();
brought.onchange = async () => {
  const file = brought.files?.[0];
  if (file && file.size > LARGEST_FILE) {
    notify("That file is over 3 MB. Put it beside the circuit, and choose it from the list.");
  } else if (file) {
    const bytes = [...new Uint8Array(await file.arrayBuffer())];
    send({ type: "load", memory: choice.selectedIndex, file: file.name, bytes });
  }
  brought.value = "";
};
