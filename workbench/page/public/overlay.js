// What lies over the board: the cursor, the selection, marks on problems, and the path of power.

/** @import {Editor} from "./editor.js" */
/** @import {Pen} from "./paint.js" */
/** @import {Area, Point, Problem, Trace} from "../messages.js" */
import { between, rectangle, shifted } from "./geometry.js";
import { COLOUR, disc, fill, stroke } from "./paint.js";
import { paintSelection } from "./selection.js";

const CELLS_A_SECOND = 6;
const prefersStillness = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * Gives whether anything in it moves.
 * @param {Pen} pen @param {Editor} editor @param {Problem[]} problems @param {Trace | null} trace
 */
export function paintOverlay(pen, editor, problems, trace) {
  pen.lineCap = pen.lineJoin = "round";
  for (const [x, y] of editor.pending) fill(pen, COLOUR.dark, disc(0.18, x + 0.5, y + 0.5));
  for (const { at, error } of problems) {
    if (at && error) fill(pen, COLOUR.wrong, disc(0.15, at[0] + 0.92, at[1] + 0.08));
  }
  if (trace) paintTrace(pen, trace);
  const { selection, shift, held, cursor } = editor;
  if (editor.frame) frame(pen, held ? shifted(editor.frame, shift) : editor.frame, COLOUR.wanted);
  if (selection) paintSelection(pen, selection, shift);
  if (cursor && !held) frame(pen, between(cursor, cursor), COLOUR.note);
  return Boolean(trace?.powered) && !prefersStillness.matches;
}

/** @param {Pen} pen @param {Trace} trace */
function paintTrace(pen, { from: [x, y], powered, runs, gaps }) {
  const path = new Path2D();
  for (const run of runs) {
    run.forEach(([x, y], index) => path[index ? "lineTo" : "moveTo"](x + 0.5, y + 0.5));
  }
  const colour = powered ? "#ffffff" : COLOUR.wanted;
  stroke(pen, colour + "26", 0.6, path);
  stroke(pen, colour, 0.06, disc(0.66, x + 0.5, y + 0.5));
  for (const [x, y] of gaps) stroke(pen, COLOUR.wrong, 0.09, disc(0.7, x + 0.5, y + 0.5));
  pen.setLineDash([0.02, 0.98]);
  if (powered) pen.lineDashOffset = -((performance.now() / 1000) * CELLS_A_SECOND) % 1;
  stroke(pen, colour, 0.26, path);
  pen.setLineDash([]);
}

/** @param {Pen} pen @param {Area} area @param {string} colour */
function frame(pen, area, colour) {
  const path = new Path2D();
  path.roundRect(...rectangle(area), 0.18);
  fill(pen, colour + "14", path);
  stroke(pen, colour + "cc", 1.5 * (devicePixelRatio / pen.getTransform().a), path);
}
