// The panel beside the board: the lesson, the verdict and the ports.

/** @import {Lesson, Port, Verdict} from "../messages.js" */
import { scoreText } from "./dialogs.js";
import { box, make, prose, sentence } from "./dom.js";

const SEGMENTS = 7;

/** @param {Lesson | null} lesson @param {(fingerprint: string) => void} open */
export function showLesson(lesson, open) {
  box("lesson").hidden = box("verdict").hidden = !lesson;
  box("kept").hidden = !lesson?.solutions.length;
  if (!lesson) return;
  const paragraphs = lesson.paragraphs.map((text) => make("p", {}, ...prose(text)));
  box("teaching").replaceChildren(...paragraphs);
  box("goal").replaceChildren(...sentence(lesson.goal));
  const solutions = lesson.solutions.map(({ score, fingerprint }) => {
    return make("button", { onclick: () => open(fingerprint) }, scoreText(score));
  });
  box("solutions").replaceChildren(...solutions);
}

/** @param {Verdict} verdict @param {string} chip */
export function showVerdict(verdict, chip) {
  const [card, text] = [box("verdict"), box("verdict-text")];
  card.ariaBusy = String(verdict.state === "waiting");
  if (verdict.state === "failed") {
    card.dataset.state = "failed";
    text.replaceChildren(make("b", {}, "Not yet"), make("span", {}, ...sentence(verdict.reason)));
  } else if (verdict.state === "solved") {
    card.dataset.state = "solved";
    const kept = verdict.is_new ? "It is kept. " : "";
    const news = `${kept}Later levels have your best as the chip \`${chip}\`.`;
    const heading = make("b", {}, `Solved with ${scoreText(verdict.score)}`);
    text.replaceChildren(heading, make("span", {}, ...prose(news)));
  }
}

/** Buttons are kept while the ports stay the same, or a tick could swallow a click. */
let shownPorts = "";

/** @param {Port[]} ports @param {(port: string, bit: number) => void} toggle */
export function showPorts(ports, toggle) {
  const list = box("port-list");
  const layout = JSON.stringify(ports.map(({ name, lit }) => [name, lit.length]));
  if (layout !== shownPorts) list.replaceChildren(...ports.map((port) => portRow(port, toggle)));
  shownPorts = layout;
  box("ports").hidden = !ports.length;
  ports.forEach(({ lit, set, wanted }, index) => {
    const row = list.children[index];
    for (const lamps of [row.querySelectorAll("button"), row.querySelectorAll("i")]) {
      lamps.forEach((lamp, bit) => {
        lamp.classList.toggle("lit", lit[bit]);
        lamp.classList.toggle("wanted", Boolean(wanted?.[bit]));
        if (lamp instanceof HTMLButtonElement) lamp.ariaPressed = String(set[bit]);
      });
    }
    const value = lit.reduceRight((sum, bit) => 2n * sum + BigInt(bit), 0n);
    row.querySelector("output")?.replaceChildren(String(value));
  });
}

/** @param {Port} port @param {(port: string, bit: number) => void} toggle */
function portRow({ name, lit }, toggle) {
  const bits = lit.map((_, bit) => {
    const title = lit.length > 1 ? `${name}[${bit}]` : name;
    return make("button", { title, onclick: () => toggle(name, bit) });
  });
  const row = make("li", {}, make("code", {}, name), make("span", { className: "bits" }, ...bits));
  if (lit.length === SEGMENTS) {
    row.append(make("span", { className: "digit" }, ...lit.map(() => make("i"))));
  } else if (lit.length > 1) {
    row.append(make("output"));
  }
  return row;
}
