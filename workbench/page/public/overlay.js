// What lies over the board: the cursor, the selection, marks on problems, and the path of power.

/** @import {Editor} from "./editor.js" */
/** @import {Pen} from "./paint.js" */
/** @import {Area, Mark, Trace} from "../messages.js" */
import { between, rectangle, shifted } from "./geometry.js";
import { COLOUR, disc, fill, stroke } from "./paint.js";
import { paintMarks } from "./problems.js";
import { paintSelection } from "./selection.js";
import { paintTrace } from "./trace.js";

const prefersStillness = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * Gives whether anything in it moves.
 * @param {Pen} pen @param {Editor} editor @param {Mark[]} marks @param {Trace | null} trace
 */
export function paintOverlay(pen, editor, marks, trace) {
  pen.lineCap = pen.lineJoin = "round";
  for (const [x, y] of editor.pending) fill(pen, COLOUR.dark, disc(0.18, x + 0.5, y + 0.5));
  paintMarks(pen, marks);
  if (trace) paintTrace(pen, trace);
  const { selection, shift, held, cursor } = editor;
  if (editor.frame) frame(pen, held ? shifted(editor.frame, shift) : editor.frame, COLOUR.wanted);
  if (selection) paintSelection(pen, selection, shift);
  if (cursor && !held) frame(pen, between(cursor, cursor), COLOUR.note);
  return Boolean(trace?.powered) && !prefersStillness.matches;
}

/** @param {Pen} pen @param {Area} area @param {string} colour */
function frame(pen, area, colour) {
  const path = new Path2D();
  path.roundRect(...rectangle(area), 0.18);
  fill(pen, colour + "14", path);
  stroke(pen, colour + "cc", 1.5 * (devicePixelRatio / pen.getTransform().a), path);
}
