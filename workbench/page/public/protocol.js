// The way to the server. What is said on it is declared in `messages.d.ts`, from the Rust types.

/** @import {Request, Update} from "../messages.js" */

export const CHUNK = 64;
export const [NORTH, EAST, SOUTH, WEST] = [1, 2, 4, 8];
export const ALL_SIDES = 15;
/** The bits of a light beyond its powered sides. `ON` is a powered cell, or a closed switch. */
export const [ON, WANTED, WRONG] = [16, 32, 64];

/** How Firefox closes a socket as soon as the user sets out for another page. */
const GOING_AWAY = 1001;

export class Connection {
  #socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
  /** @type {string[]} */
  #early = [];
  #asked = 0;
  #answered = -1;

  /** @param {(update: Update) => void} onUpdate @param {(hadWorked: boolean) => void} onClose */
  constructor(onUpdate, onClose) {
    this.#socket.onopen = () => this.#early.splice(0).forEach((text) => this.#socket.send(text));
    this.#socket.onclose = ({ code }) => onClose(this.#answered >= 0 && code !== GOING_AWAY);
    this.#socket.onmessage = (message) => {
      const update = /** @type {Update} */ (JSON.parse(message.data));
      this.#answered = update.answered;
      onUpdate(update);
    };
  }

  /** @param {Request} request */
  send(request) {
    const text = JSON.stringify(request);
    this.#asked += 1;
    if (this.#socket.readyState === WebSocket.CONNECTING) this.#early.push(text);
    else if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(text);
    document.body.ariaBusy = "true";
  }

  get isWaiting() {
    return this.#answered < this.#asked;
  }
}
