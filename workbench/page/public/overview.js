// The whole board as one picture, which stands in for its cells while too many are in view.

/** @import {Overview as Picture} from "../messages.js" */
/** @import {Pen} from "./paint.js" */
import { COLOUR } from "./paint.js";

const SHADES = [COLOUR.ground, COLOUR.dark, COLOUR.lit, COLOUR.bright].map((colour) => {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)).concat(255);
});
const LEAST_PAUSE_MS = 300;
/** The pause after a picture, as a multiple of the time that it took: the circuit must run too. */
const PATIENCE = 4;

export class Overview {
  /** @type {{picture: Picture, canvas: OffscreenCanvas} | null} */
  #latest = null;
  #isStale = true;
  #askedAt = 0;
  #isResting = false;
  #ask;
  #onDue;

  /** @param {() => void} ask For a picture. @param {() => void} onDue Paints it again. */
  constructor(ask, onDue) {
    this.#ask = ask;
    this.#onDue = onDue;
  }

  /** The board or its lights have changed. */
  outdate() {
    this.#isStale = true;
  }

  /** @param {Picture} picture */
  receive(picture) {
    const { width, pixels } = picture;
    const image = new ImageData(width, pixels.length / width);
    for (let at = 0; at < pixels.length; at++) image.data.set(SHADES[Number(pixels[at])], 4 * at);
    const canvas = new OffscreenCanvas(image.width, image.height);
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    this.#latest = { picture, canvas };
    this.#onDue();
    const pause = Math.max(LEAST_PAUSE_MS, PATIENCE * (performance.now() - this.#askedAt));
    setTimeout(() => {
      this.#isResting = false;
      if (this.#isStale) this.#onDue();
    }, pause);
  }

  /** Paints the latest picture, and asks for a newer if there is one. */
  paint(/** @type {Pen} */ pen, /** @type {number} */ scale) {
    if (this.#isStale && !this.#isResting) {
      [this.#isStale, this.#isResting, this.#askedAt] = [false, true, performance.now()];
      this.#ask();
    }
    if (!this.#latest) return;
    const { picture, canvas } = this.#latest;
    const { corner, step } = picture;
    // However long and thin the board is, it does not vanish.
    const cells = (/** @type {number} */ pixels) => Math.max(pixels * step, 2 / scale);
    pen.imageSmoothingEnabled = step * scale < 2;
    pen.drawImage(canvas, ...corner, cells(canvas.width), cells(canvas.height));
  }
}
