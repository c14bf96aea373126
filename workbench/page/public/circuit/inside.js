// The chosen instance: its picture, its wires, and why one of them is powered or not.

/** @import {Instance, Why} from "../../inspector.js" */
import { box, element, icon, make, prose, sentence, shape } from "../dom.js";
import { on, onPainting, send } from "./server.js";
import { sourceLink } from "./source.js";
import { enter } from "./tree.js";

const spots = element("spots", SVGSVGElement);
/** @type {HTMLElement[]} */
let values = [];
/** A tick would swallow a click on a link that it replaces. @type {Why | null | undefined} */
let postponed;
let isPressed = false;
/** The segment whose answer is shown. @type {number | undefined} */
let answered;

// The buttons stay while the answer changes, as a new icon takes a moment to appear.
const wave = make("button", { className: "outlined" }, "Wave");
const close = make("button", { title: "Close" }, icon("close"));
const explanation = make("div", {});
close.onclick = () => send({ type: "pick", segment: null });
box("reasons").append(make("div", { className: "controls" }, wave, close), explanation);

on("instance", (instance) => {
  if (!instance) return;
  const { path, chip, at, refusal } = instance;
  const name = path.length ? `\`${path.join(".")}\` is a \`${chip}\`` : `\`${chip}\``;
  box("instance-name").replaceChildren(...prose(name), " ", sourceLink(at));
  const advice = "Choose one of its wires or instances from the lists.";
  box("refusal").replaceChildren(...sentence(refusal ? `${refusal}. ${advice}` : ""));
  showWires(instance);
  showSpots(instance);
});

onPainting("lit", (lit) => {
  // The picture is made by relayc, in which all names are escaped. A parsed one runs no script.
  const parse = (/** @type {string} */ it) => new DOMParser().parseFromString(it, "image/svg+xml");
  const picture = lit?.svg ? parse(lit.svg).documentElement : null;
  const size = ["width", "height"].map((side) => `${side}: ${picture?.getAttribute(side) ?? 0}px`);
  if (picture) picture.style.cssText = `${size.join(";")}; stroke-width: 1.5; fill: none`;
  spots.style.cssText = size.join(";");
  box("lit").replaceChildren(...(picture ? [picture] : []));
  lit?.values.forEach((value, index) => {
    values[index].textContent = value === null ? "…" : value.replace(/^(?!\d$)/, "0x");
    values[index].classList.toggle("lit", value !== null && value !== "0");
  });
});

onPainting("why", (why) => void (isPressed ? (postponed = why) : showWhy(why)));
box("reasons").onpointerdown = () => void (isPressed = true);
for (const end of ["click", "pointercancel"]) {
  addEventListener(end, () => {
    if (postponed !== undefined) showWhy(postponed);
    [isPressed, postponed] = [false, undefined];
  });
}

/** @param {Instance} instance */
function showWires({ path, wires, hidden }) {
  values = wires.map(() => make("output", { ariaLive: "off" }));
  const rows = wires.map(({ name, kind, width }, wire) => {
    const title = `${kind} ${name}${width > 1 ? `, ${width} bits` : ""}`;
    const pick = make("button", { title }, make("span", {}, name), values[wire]);
    // Each further click on a bus goes to its next bit.
    let bit = 0;
    pick.onclick = () => send({ type: "pick_wire", wire, bit: bit++ % width });
    const onclick = () => send({ type: "add_wave", path: [...path, name].join(".") });
    const add = make("button", { title: `Show the wave of ${name}`, onclick }, icon("clock"));
    return make("li", {}, pick, add);
  });
  if (hidden) rows.push(make("li", { className: "aside" }, `${hidden.toLocaleString("en")} more`));
  box("wires").replaceChildren(...rows);
}

/** @param {Instance} instance */
function showSpots({ path, spots: all }) {
  const rectangles = all.map(({ area: [x, y, width, height], segment, child }) => {
    const spot = shape("rect", { x, y, width, height, rx: 4, "data-segment": segment ?? "" });
    spot.onclick = () => (child ? enter([...path, child]) : send({ type: "pick", segment }));
    return spot;
  });
  spots.replaceChildren(...rectangles);
}

/** @param {Why | null} why */
function showWhy(why) {
  const isNew = why?.segment !== answered;
  [box("reasons").hidden, answered] = [!why, why?.segment];
  for (const spot of spots.querySelectorAll(".picked")) spot.classList.remove("picked");
  if (!why) return;
  const { segment, path, at, reasons } = why;
  spots.querySelectorAll(`[data-segment="${segment}"]`).forEach((it) => it.classList.add("picked"));
  const lines = reasons.map(({ text, at: place, coil }, index) => {
    const line = make("p", {}, ...prose(text.trim()), " ", sourceLink(index ? place : at));
    line.style.setProperty("--depth", String(text.length - text.trimStart().length));
    const onclick = () => send({ type: "pick", segment: coil });
    if (coil !== null) line.append(make("button", { className: "link", onclick }, "its coil"));
    return line;
  });
  [wave.hidden, wave.onclick] = [!path, () => path && send({ type: "add_wave", path })];
  explanation.replaceChildren(...lines);
  if (isNew) box("reasons").scrollIntoView({ block: "nearest" });
}
