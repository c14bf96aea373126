/** @import {Area, Point} from "../messages.js" */
import { rectangle } from "./geometry.js";

/** Pixels a cell. Only a board that is too large to fit at the least can be zoomed out further. */
export const [LEAST_SCALE, MOST_SCALE, MOST_FITTED_SCALE] = [3, 96, 48];
/** Pixels around a board that is shown whole. */
const MARGIN = 16;

/** Which part of the board the screen shows. */
export class Camera {
  /** The board's coordinates at the top left corner. */
  x = 0;
  y = 0;
  scale = 32;
  width = 0;
  height = 0;
  /** Pixels at the bottom that controls lie over. */
  covered = 0;
  /** Of the board. @type {Area | null} */
  bounds = null;

  /** @param {() => void} onMove */
  constructor(onMove) {
    this.onMove = onMove;
  }

  /** @param {Point} pixel @returns {Point} */
  cellAt([x, y]) {
    return [Math.floor(this.x + x / this.scale), Math.floor(this.y + y / this.scale)];
  }

  /** @returns {Area} */
  get view() {
    const [[left, top], [right, bottom]] = [
      this.cellAt([0, 0]),
      this.cellAt([this.width, this.height]),
    ];
    return { left, top, right, bottom };
  }

  /** @param {number} x @param {number} y In pixels. */
  pan(x, y) {
    this.x -= x / this.scale;
    this.y -= y / this.scale;
    this.onMove();
  }

  /** @param {number} factor @param {Point} pixel The point that stays put. */
  zoom(factor, [x, y] = [this.width / 2, this.height / 2]) {
    const whole = this.bounds ? this.#scaleToFit(this.bounds) : LEAST_SCALE;
    const least = Math.min(LEAST_SCALE, whole, this.scale);
    const scale = Math.min(MOST_SCALE, Math.max(least, this.scale * factor));
    this.x += x / this.scale - x / scale;
    this.y += y / this.scale - y / scale;
    this.scale = scale;
    this.onMove();
  }

  /** @param {Area} area */
  fit(area) {
    const [, , width, height] = rectangle(area);
    this.scale = Math.min(MOST_FITTED_SCALE, this.#scaleToFit(area));
    this.centre([area.left + width / 2, area.top + (height + this.covered / this.scale) / 2]);
  }

  /** @param {Area} area */
  #scaleToFit(area) {
    const [, , width, height] = rectangle(area);
    const room = (/** @type {number} */ pixels) => Math.max(MARGIN, pixels - 2 * MARGIN);
    const [across, down] = [room(this.width), room(this.height - this.covered)];
    return Math.min(across / (width + 1), down / (height + 1));
  }

  /** @param {Point} point */
  centre([x, y]) {
    this.x = x - this.width / this.scale / 2;
    this.y = y - this.height / this.scale / 2;
    this.onMove();
  }

  /** Pans as little as brings the cell well into view. @param {Point} cell */
  reveal([x, y]) {
    const margin = 2;
    this.x = Math.max(Math.min(this.x, x - margin), x + 1 + margin - this.width / this.scale);
    this.y = Math.max(Math.min(this.y, y - margin), y + 1 + margin - this.height / this.scale);
    this.onMove();
  }
}
