// The way to the server. What is said on it is declared in the `.d.ts` files, from the Rust types.

import { connect } from "./link.js";

export const CHUNK = 64;
export const [NORTH, EAST, SOUTH, WEST] = [1, 2, 4, 8];
export const ALL_SIDES = 15;
/** The bits of a light beyond its powered sides. `ON` is a powered cell, or a closed switch. */
export const [ON, WANTED, WRONG] = [16, 32, 64];

/** @template Request @template {{answered: number}} Update */
export class Connection {
  #asked = 0;
  #answered = -1;
  #send;

  /** @param {(update: Update) => void} onUpdate @param {() => void} onRestart */
  constructor(onUpdate, onRestart = () => {}) {
    const receive = (/** @type {string} */ text) => {
      const update = /** @type {Update} */ (JSON.parse(text));
      this.#answered = update.answered;
      onUpdate(update);
    };
    this.#send = connect(receive, () => {
      [this.#asked, this.#answered] = [0, -1];
      onRestart();
    });
  }

  /** @param {Request} request */
  send(request) {
    this.#asked += 1;
    this.#send(JSON.stringify(request));
    document.body.ariaBusy = "true";
  }

  get isWaiting() {
    return this.#answered < this.#asked;
  }
}
