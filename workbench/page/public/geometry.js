/** @import {Area, Point} from "../messages.js" */

/** @param {Point} a @param {Point} b @returns {Area} */
export function between([ax, ay], [bx, by]) {
  const [left, top] = [Math.min(ax, bx), Math.min(ay, by)];
  return { left, top, right: Math.max(ax, bx), bottom: Math.max(ay, by) };
}

/** @param {Area} area @param {number} x @param {number} y */
export function contains(area, x, y) {
  return x >= area.left && x <= area.right && y >= area.top && y <= area.bottom;
}

/** @param {Area} a @param {Area} b @returns {Area | null} */
export function overlap(a, b) {
  const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  const [right, bottom] = [Math.min(a.right, b.right), Math.min(a.bottom, b.bottom)];
  return left <= right && top <= bottom ? { left, top, right, bottom } : null;
}

/** @param {Area} area @param {number} by @returns {Area} */
export function grown({ left, top, right, bottom }, by) {
  return { left: left - by, top: top - by, right: right + by, bottom: bottom + by };
}

/** @param {Area} area @param {Point} by @returns {Area} */
export function shifted({ left, top, right, bottom }, [x, y]) {
  return { left: left + x, top: top + y, right: right + x, bottom: bottom + y };
}

/** @param {Area} area @returns {[x: number, y: number, width: number, height: number]} */
export function rectangle({ left, top, right, bottom }) {
  return [left, top, right - left + 1, bottom - top + 1];
}

/** @param {Point} a @param {Point} b @returns {Point} */
export function difference(a, b) {
  return [a[0] - b[0], a[1] - b[1]];
}

/** @param {Point} a @param {Point} b */
export function same(a, b) {
  return a[0] === b[0] && a[1] === b[1];
}

/**
 * The cells after `from` up to `to`, each beside the one before: wire does not join at corners.
 * @param {Point} from @param {Point} to
 */
export function walk([x, y], to) {
  const [across, down] = [Math.abs(to[0] - x), Math.abs(to[1] - y)];
  /** @type {Point[]} */
  const cells = [];
  for (let [i, j] = [0, 0]; i < across || j < down; cells.push([x, y])) {
    if ((i + 0.5) * down < (j + 0.5) * across) [i, x] = [i + 1, x + Math.sign(to[0] - x)];
    else [j, y] = [j + 1, y + Math.sign(to[1] - y)];
  }
  return cells;
}
