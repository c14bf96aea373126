// Why a cell is lit or dark: its ways on the board, and a caption.

/** @import {Camera} from "./camera.js" */
/** @import {Pen} from "./paint.js" */
/** @import {Trace} from "../messages.js" */
import { box, prose } from "./dom.js";
import { between } from "./geometry.js";
import { COLOUR, stroke } from "./paint.js";
import { pixelOf, ring } from "./ring.js";

const CELLS_A_SECOND = 6;

/** The caption keeps clear of the cell. @param {Trace | null} trace @param {Camera} camera */
export function showTrace(trace, { y, scale, height }) {
  box("why").hidden = !trace;
  box("why").classList.toggle("low", trace !== null && (trace.from[1] - y) * scale < height / 3);
  box("why").replaceChildren(...prose(trace?.caption ?? ""));
}

/** @param {Pen} pen @param {Trace} trace */
export function paintTrace(pen, { from, powered, runs, gaps, chips }) {
  const path = new Path2D();
  for (const run of runs) {
    run.forEach(([x, y], index) => path[index ? "lineTo" : "moveTo"](x + 0.5, y + 0.5));
  }
  const colour = powered ? "#ffffff" : COLOUR.wanted;
  const line = Math.max(0.07, 2 * pixelOf(pen));
  stroke(pen, colour + "26", 0.6, path);
  for (const area of [between(from, from), ...chips]) {
    stroke(pen, colour, line, ring(pen, area, 0.16));
  }
  for (const area of gaps) stroke(pen, COLOUR.wrong, 1.3 * line, ring(pen, area, 0.16));
  pen.setLineDash([0.02, 0.98]);
  if (powered) pen.lineDashOffset = -((performance.now() / 1000) * CELLS_A_SECOND) % 1;
  stroke(pen, colour, Math.max(0.26, line), path);
  pen.setLineDash([]);
}
