// Outlines that stay visible at any zoom.

/** @import {Pen} from "./paint.js" */
/** @import {Area} from "../messages.js" */
import { rectangle } from "./geometry.js";

/** Pixels across. */
const LEAST_RING = 16;

/** The size of a pixel, in cells. @param {Pen} pen */
export function pixelOf(pen) {
  return devicePixelRatio / pen.getTransform().a;
}

/** @param {Pen} pen @param {Area} area */
export function ring(pen, area, margin = 0.08) {
  const [x, y, width, height] = rectangle(area);
  const grown = (/** @type {number} */ by) => Math.max(by + 2 * margin, LEAST_RING * pixelOf(pen));
  const [across, down] = [grown(width), grown(height)];
  const path = new Path2D();
  const corner = Math.max(0.5 + margin, (LEAST_RING / 2) * pixelOf(pen));
  path.roundRect(x + (width - across) / 2, y + (height - down) / 2, across, down, corner);
  return path;
}
