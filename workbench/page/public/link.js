// The socket to `relayc`. The site has another file in place of this, which leads to a worker.

import { reconnect } from "./reconnect.js";

/**
 * Gives the way to send a request. After `onRestart`, the other end knows nothing of this page.
 * @typedef {(onUpdate: (text: string) => void, onRestart: () => void) => (text: string) => void}
 *   Connect
 */

/** How Firefox closes a socket as soon as the user sets out for another page. */
const GOING_AWAY = 1001;

/** @type {Connect} */
export const connect = (onUpdate) => {
  const socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
  /** @type {string[]} */
  const early = [];
  let hasWorked = false;
  socket.onopen = () => early.splice(0).forEach((text) => socket.send(text));
  socket.onclose = ({ code }) => reconnect(hasWorked && code !== GOING_AWAY);
  socket.onmessage = ({ data }) => {
    hasWorked = true;
    onUpdate(data);
  };
  return (text) => {
    if (socket.readyState === WebSocket.CONNECTING) early.push(text);
    else if (socket.readyState === WebSocket.OPEN) socket.send(text);
  };
};
