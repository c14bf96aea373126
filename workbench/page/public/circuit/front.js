// The front panel: switches and buttons, lamps, digits and dot matrices.

/** @import {Display, Switches} from "../../inspector.js" */
import { notify } from "../dialogs.js";
import { box, make } from "../dom.js";
import { on, send } from "./server.js";
import { openTab } from "./tabs.js";
import { bitOf, decimal, parsed } from "./values.js";

/** A row of the panel, and the way to show a value in it. */
/** @typedef {{name: string, row: HTMLElement, show: (value: string) => void}} Row */

/** Of a wider bus only the value is shown, and a wider matrix is a screen. */
const [MOST_LAMPS, MOST_ROUND_DOTS, MOST_DIGITS] = [32, 48, 256];
const SEGMENTS = 7;
/** As the bytes of a pixel are read in one number. */
const [LIT, DARK, BLANK] = [0xff48b6ff, 0xff33261e, 0xff17110d];

/** @type {Record<"switches" | "displays", (Row & {shown?: string})[]>} */
const rows = { switches: [], displays: [] };

on("front", (front) => {
  rows.switches = front?.switches.map(switches) ?? [];
  rows.displays = front?.displays.map(display) ?? [];
  for (const [id, all] of Object.entries(rows)) {
    box(id).replaceChildren(...all.flatMap(({ name, row }) => [make("code", {}, name), row]));
  }
  const isBare = !rows.switches.length && !rows.displays.length;
  const note = isBare ? "This circuit has no ports and no lamps." : "";
  box("front-note").textContent = front?.hidden ? `${front.hidden} more have no room here.` : note;
});

for (const part of /** @type {const} */ (["switches", "displays"])) {
  on(part, (values) => {
    rows[part].forEach((row, index) => {
      if (row.shown !== values[index]) row.show((row.shown = values[index]));
    });
  });
}

/** The highest bit is on the left, as in a number. @param {HTMLElement[]} bits */
const inRow = (bits) => make("span", { className: "bits" }, ...bits.toReversed());

/** @param {string} name @param {number} width @param {number} bit */
const bitName = (name, width, bit) => (width > 1 ? `${name}[${bit}]` : name);

/** @param {Switches} port @param {number} index @returns {Row} */
function switches({ name, buttons }, index) {
  const levers = buttons.map((springs, bit) => {
    const title = bitName(name, buttons.length, bit);
    const lever = make("button", { title, className: springs ? "springs" : "" });
    const press = (/** @type {boolean} */ is_down) => {
      send({ type: "press", port: index, bit, is_down });
    };
    if (!springs) {
      lever.onclick = () => press(true);
      return lever;
    }
    const isItsKey = (/** @type {KeyboardEvent} */ { key }) => key === " " || key === "Enter";
    lever.onpointerdown = ({ pointerId }) => (lever.setPointerCapture(pointerId), press(true));
    lever.onkeydown = (event) => void (isItsKey(event) && !event.repeat && press(true));
    lever.onkeyup = (event) => void (isItsKey(event) && press(false));
    lever.onlostpointercapture = lever.onblur = () => press(false);
    return lever;
  });
  const number = make("input", { ariaLabel: `The value of ${name}`, hidden: buttons.length < 2 });
  number.onchange = () => {
    const [value, most] = [parsed(number.value), 2n ** BigInt(levers.length) - 1n];
    if (value === null || value > most) return notify(`Give a number from 0 to ${most}.`);
    const bits = buttons.map((_, bit) => bitOf(value.toString(16), bit));
    send({ type: "set", port: index, bits });
  };
  return {
    name,
    row: make("div", { className: "row" }, inRow(levers), number),
    show(value) {
      levers.forEach((lever, bit) => (lever.ariaPressed = String(bitOf(value, bit))));
      number.value = decimal(value);
    },
  };
}

/** @param {Display} display @param {number} index @returns {Row} */
function display({ name, width, face }, index) {
  const ask = (/** @type {number} */ bit) => {
    openTab("inside");
    send({ type: "pick_lamp", display: index, bit });
  };
  if (face?.kind === "dots") return { name, ...dots(face.rows, face.columns, ask) };
  if (face && width <= SEGMENTS * MOST_DIGITS) return { name, ...digits(width, face.columns, ask) };
  const lamps = Array.from({ length: width > MOST_LAMPS ? 0 : width }, (_, bit) => {
    return make("button", { title: bitName(name, width, bit), onclick: () => ask(bit) });
  });
  const number = make("output", { ariaLive: "off" });
  return {
    name,
    row: make("div", { className: "row" }, inRow(lamps), number),
    show(value) {
      lamps.forEach((lamp, bit) => lamp.classList.toggle("lit", bitOf(value, bit)));
      const digits = value.length > 256 ? `…${value.slice(-256)}` : value;
      if (width > 1) number.value = width > 64 ? `0x${digits}` : `${decimal(value)} (0x${value})`;
    },
  };
}

/** @param {number} width @param {number} columns @param {(bit: number) => void} ask */
function digits(width, columns, ask) {
  const bars = Array.from({ length: width }, (_, bit) => make("i", { onclick: () => ask(bit) }));
  const all = chunks(bars, SEGMENTS).map((own) => make("span", { className: "digit" }, ...own));
  const lines = chunks(all, columns).map((line) => {
    return make("div", { className: "digits" }, ...line.toReversed());
  });
  return {
    row: make("div", {}, ...lines),
    /** @param {string} value */
    show: (value) => bars.forEach((bar, bit) => bar.classList.toggle("lit", bitOf(value, bit))),
  };
}

/** @param {number} height @param {number} width @param {(bit: number) => void} ask */
function dots(height, width, ask) {
  const isScreen = width > MOST_ROUND_DOTS;
  const row = make("canvas", { width, height, className: isScreen ? "dots screen" : "dots" });
  row.style.setProperty("--columns", String(width));
  row.style.setProperty("--rows", String(height));
  row.onclick = ({ offsetX, offsetY }) => {
    const [x, y] = [offsetX / row.clientWidth, offsetY / row.clientHeight];
    ask(Math.floor(y * height) * width + Math.floor(x * width));
  };
  const image = new ImageData(width, height);
  const [pixels, off] = [new Uint32Array(image.data.buffer), isScreen ? BLANK : DARK];
  return {
    row,
    /** @param {string} value */
    show(value) {
      for (let bit = 0; bit < pixels.length; bit++) pixels[bit] = bitOf(value, bit) ? LIT : off;
      row.getContext("2d")?.putImageData(image, 0, 0);
    },
  };
}

/** @template T @param {T[]} items @param {number} size */
function chunks(items, size) {
  const length = Math.ceil(items.length / size);
  return Array.from({ length }, (_, index) => items.slice(index * size, (index + 1) * size));
}
