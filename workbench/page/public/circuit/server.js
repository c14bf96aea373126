// The connection of a circuit's page, to which each of its parts listens.

/** @import {Reply, Request, Update} from "../../inspector.js" */
import { Connection } from "../protocol.js";

/** @type {((update: Update) => void)[]} */
const listeners = [];
/** They are called when the other end has forgotten what this page chose. @type {(() => void)[]} */
export const restarts = [];

/** @type {Connection<Request, Update>} */
const connection = new Connection(
  (update) => {
    for (const listener of listeners) listener(update);
    document.body.ariaBusy = String(connection.isWaiting);
  },
  () => restarts.forEach((restart) => restart()),
);

/** @param {Request} request */
export const send = (request) => connection.send(request);

/**
 * Calls `show` whenever this part of an update has changed.
 * @template {keyof Update} Part
 * @param {Part} part @param {(value: Exclude<Update[Part], undefined>) => void} show
 */
export function on(part, show) {
  listeners.push((update) => {
    const value = update[part];
    if (value !== undefined) show(/** @type {Exclude<Update[Part], undefined>} */ (value));
  });
}

/**
 * The same for a part that is slow to show, of which only the latest before each painting is.
 * Otherwise updates would queue up, and the answer to a click behind them.
 * @type {typeof on}
 */
export function onPainting(part, show) {
  let request = 0;
  on(part, (value) => {
    cancelAnimationFrame(request);
    request = requestAnimationFrame(() => show(value));
  });
}

/**
 * @template {Reply["type"]} Type
 * @param {Type} type @param {(reply: Extract<Reply, {type: Type}>) => void} show
 */
export function onReply(type, show) {
  /** @param {Reply} reply @returns {reply is Extract<Reply, {type: Type}>} */
  const isOne = (reply) => reply.type === type;
  on("replies", (replies) => replies.filter(isOne).forEach(show));
}
