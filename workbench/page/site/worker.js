// Runs relayc beside the page, frame by frame, and takes its orders between two frames.

/** @import {Message} from "./program.js" */
import { load } from "./program.js";

/**
 * @typedef {{type: "put", path: string, contents: Uint8Array | null}
 *   | {type: "obey", command: object} | {type: "serve", command: object}
 *   | {type: "request", text: string} | {type: "ready"}} Order
 */

/** The page takes a worker that says nothing for long to be stuck. */
const HEARTBEAT_MS = 250;
/** The page's word that it has painted one comes too late for the very next frame. */
const MOST_UNPAINTED = 2;

/** @type {string[]} */
const requests = [];
let [unpainted, isStopped, isDue, timer, lastBeat] = [0, false, false, 0, 0];
/** A timer waits at least 4 ms, and a message does not. */
const { port1: alarm, port2: bell } = new MessageChannel();

/** @param {Message} message */
function hear(message) {
  isStopped ||= message.type === "stopped";
  if (message.type !== "frame") return postMessage(message);
  if (message.pause) timer = setTimeout(frameSoon, message.pause);
  else frameSoon();
  if (message.update === null && performance.now() < lastBeat + HEARTBEAT_MS) return;
  if (message.update !== null) unpainted += 1;
  lastBeat = performance.now();
  postMessage(message);
}

function frameSoon() {
  clearTimeout(timer);
  if (!isDue) alarm.postMessage(null);
  isDue = true;
}

const program = fetch("relayc.wasm")
  .then((response) => response.arrayBuffer())
  .then((code) => load(code, hear));

/** @param {(relayc: Awaited<typeof program>) => void} work */
function attempt(work) {
  program
    .then((relayc) => isStopped || work(relayc))
    .catch((error) => {
      const isTooDeep = /call stack|recursion/.test(String(error));
      const text = isTooDeep ? "The circuit is nested too deeply for a browser." : String(error);
      if (!isStopped) hear({ type: "stopped", text });
    });
}

bell.onmessage = () => {
  attempt((relayc) => {
    isDue = false;
    const is_ready = unpainted < MOST_UNPAINTED;
    relayc.obey({ type: "frame", requests: requests.splice(0), is_ready });
  });
};

onmessage = (/** @type {MessageEvent<Order>} */ { data }) => {
  attempt((relayc) => {
    if (data.type === "put") relayc.put(data.path, data.contents);
    else if (data.type === "ready") unpainted -= 1;
    else if (data.type === "request") requests.push(data.text);
    else relayc.obey(data.command);
    if (data.type === "serve" || data.type === "request") frameSoon();
  });
};
