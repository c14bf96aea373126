// The last ticks of the chosen wires. The latest is on the right.

/** @import {Wave} from "../../inspector.js" */
import { box, element, icon, make, plural } from "../dom.js";
import { COLOUR } from "../paint.js";
import { onPainting, send } from "./server.js";

/** The pixels of a tick, and between a level and the edge. */
const [TICK, INSET] = [7, 4];
const MOST_DIGITS = 8;

const path = element("wave-path", HTMLInputElement);
/** @type {Wave[]} */
let waves = [];
/** @type {HTMLCanvasElement[]} */
let canvases = [];
/** The last value of each, for which its wave may have no room. @type {HTMLElement[]} */
let lastValues = [];

onPainting("waves", (latest) => {
  const paths = (/** @type {Wave[]} */ all) => all.map((wave) => wave.path).join("\n");
  // Buttons are kept while the wires stay the same, or a tick could swallow a click.
  if (paths(latest) !== paths(waves)) {
    canvases = latest.map((_, index) => {
      return make("canvas", { onpointermove: (event) => tellValue(index, event.offsetX) });
    });
    lastValues = latest.map(({ width }) => {
      const output = make("output", { ariaLive: "off" });
      output.style.width = `${Math.min(Math.ceil(width / 4), MOST_DIGITS)}ch`;
      return output;
    });
    const cells = latest.flatMap(({ path }, index) => {
      const onclick = () => send({ type: "remove_wave", path });
      const remove = make("button", { title: `Remove ${path}`, onclick }, icon("close"));
      return [make("code", { title: path }, path), canvases[index], lastValues[index], remove];
    });
    box("wave-rows").replaceChildren(...cells);
  }
  waves = latest;
  paintAll();
});

new ResizeObserver(paintAll).observe(box("wave-rows"));

box("wave-form").onsubmit = (event) => {
  event.preventDefault();
  if (path.value.trim()) send({ type: "add_wave", path: path.value.trim() });
  path.select();
};

function paintAll() {
  const [width, height] = [canvases[0]?.clientWidth, canvases[0]?.clientHeight];
  canvases.forEach((canvas, index) => {
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    pen?.scale(devicePixelRatio, devicePixelRatio);
    if (pen) paint(pen, waves[index], width, height);
    const last = waves[index].values.at(-1) ?? "";
    [lastValues[index].textContent, lastValues[index].title] = [last, `0x${last}`];
  });
}

/** @param {number} index @param {number} x */
function tellValue(index, x) {
  const ago = Math.max(0, Math.floor((canvases[index].clientWidth - x) / TICK));
  const value = waves[index].values.at(-1 - ago);
  canvases[index].title = value === undefined ? "" : `0x${value}, ${plural(ago, "tick")} ago`;
}

/**
 * A wire is a level, and a bus is its value from each change on.
 * @param {CanvasRenderingContext2D} pen @param {Wave} wave
 * @param {number} width @param {number} height
 */
function paint(pen, { values, width: bits }, width, height) {
  const [top, bottom] = [INSET + 0.5, height - INSET - 0.5];
  const edge = (/** @type {number} */ tick) => width - (values.length - tick) * TICK;
  [pen.font, pen.textBaseline] = ["11px ui-monospace, monospace", "middle"];
  for (let start = 0, end = 1; start < values.length; start = end++) {
    while (values[end] === values[start]) end++;
    const [value, left, right] = [values[start], Math.max(0, edge(start)), edge(end)];
    if (right <= 0) continue;
    pen.strokeStyle = value === "0" ? COLOUR.dark : COLOUR.lit;
    pen.fillStyle = value === "0" ? "transparent" : COLOUR.lit + "22";
    const from = bits > 1 || value !== "0" ? top : bottom;
    pen.fillRect(left, from, right - left, bottom - from);
    pen.strokeRect(left + 0.5, from, right - left - 1, bottom - from);
    pen.fillStyle = COLOUR.text;
    const fits = pen.measureText(value).width + 4 < right - left;
    if (bits > 1 && fits) pen.fillText(value, left + 3, height / 2);
  }
}
