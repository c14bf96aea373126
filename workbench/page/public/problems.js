// What is to be mended: the list in the panel, and the marks on the board.

/** @import {Camera} from "./camera.js" */
/** @import {Pen} from "./paint.js" */
/** @import {Mark, Point, Status} from "../messages.js" */
import { box, make, sentence } from "./dom.js";
import { COLOUR, disc, fill, stroke } from "./paint.js";
import { pixelOf, ring } from "./ring.js";

/** Pixels a cell, at which a part and its neighbours can be made out. */
const READABLE = 32;
const WARNING = "#ffe14d";

/** @param {Status} status @param {Camera} camera @param {(at: Point) => void} point */
export function showProblems({ problems, unlisted }, camera, point) {
  box("problems").hidden = !problems.length;
  const visit = (/** @type {Point} */ at) => {
    camera.zoom(Math.max(1, READABLE / camera.scale));
    camera.centre([at[0] + 0.5, at[1] + 0.5]);
    point(at);
  };
  const rows = problems.map(({ at, message, help, error }) => {
    return make(
      "button",
      { className: error ? "error" : "", disabled: !at, onclick: () => at && visit(at) },
      make("span", {}, ...sentence(message)),
      make("small", {}, ...sentence(help ?? "")),
    );
  });
  box("problem-list").replaceChildren(...rows);
  if (!unlisted) return;
  const count = unlisted.count.toLocaleString("en");
  const more = unlisted.is_exact ? `${count} more` : unlisted.count ? `over ${count} more` : "more";
  const text = `The list is cut short: the board has ${more}.`;
  box("problem-list").prepend(make("small", { id: "unlisted" }, text));
}

/** Errors lie on top. @param {Pen} pen @param {Mark[]} marks */
export function paintMarks(pen, marks) {
  const pixel = pixelOf(pen);
  for (const { area, error } of marks.toReversed()) {
    const colour = error ? COLOUR.wrong : WARNING;
    stroke(pen, error ? colour : colour + "99", (error ? 2 : 1.5) * pixel, ring(pen, area));
    fill(pen, colour, disc(Math.max(0.13, 3.5 * pixel), area.right + 1, area.top));
  }
}
