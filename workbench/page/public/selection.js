// Selected parts: tinted where they lie on the board, and sketched while they are above it.

/** @import {Pen} from "./paint.js" */
/** @import {Area, Figure, Point, Selection} from "../messages.js" */
import { rectangle, same } from "./geometry.js";
import { COLOUR, fill, stroke } from "./paint.js";

/** From the middle of a cell to each side, clockwise from the north. */
const ARMS = [[0, -0.5], [0.5, 0], [0, 0.5], [-0.5, 0]];
/** Browsers draw no font that is smaller than a pixel, so text is drawn large and scaled. */
const TEXT_SCALE = 32;

/** @param {Pen} pen @param {Selection} selection @param {Point} shift */
export function paintSelection(pen, { hold, figures, blocked, home }, shift) {
  const isStill = same(shift, [0, 0]);
  if (hold === "landed" && isStill) return fill(pen, COLOUR.wanted + "30", boxes(home));
  fill(pen, COLOUR.ground + "d0", boxes(home));
  pen.save();
  pen.translate(...shift);
  fill(pen, COLOUR.ground + "b0", boxes(figures.map(({ area }) => area)));
  if (isStill) fill(pen, COLOUR.wrong + "90", boxes(blocked));
  for (const figure of figures) sketch(pen, figure);
  pen.restore();
}

/** @param {Pen} pen @param {Figure} figure */
function sketch(pen, { area, text, sides }) {
  const [left, top, width, height] = rectangle(area);
  const [x, y] = [left + width / 2, top + height / 2];
  const path = new Path2D();
  if (text === null) path.arc(x, y, 0.04, 0, 2 * Math.PI);
  if (text === "") path.rect(left + 0.3, top + 0.3, width - 0.6, height - 0.6);
  for (const [across, down] of ARMS.filter((_, side) => sides & (1 << side))) {
    path.moveTo(x, y);
    path.lineTo(x + across, y + down);
  }
  stroke(pen, COLOUR.wanted, 0.14, path);
  if (!text) return;
  pen.save();
  pen.translate(x, y);
  pen.scale(1 / TEXT_SCALE, 1 / TEXT_SCALE);
  pen.font = "600 24px Inter, system-ui";
  [pen.fillStyle, pen.textAlign, pen.textBaseline] = [COLOUR.wanted, "center", "middle"];
  pen.fillText(text, 0, 0, width * TEXT_SCALE);
  pen.restore();
}

/** @param {Area[]} areas */
function boxes(areas) {
  const path = new Path2D();
  for (const area of areas) path.rect(...rectangle(area));
  return path;
}
