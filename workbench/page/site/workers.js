// Starting a worker, and keeping its files in step with the user's.

/** @import {Message} from "./program.js" */
/** @import {Order} from "./worker.js" */
import { encoded, examples, listeners, own, read, write } from "./store.js";

/**
 * A change reaches the worker with the next order, or when none has followed it for `patience` ms.
 * @param {(message: Message) => void} hear @param {number} patience
 */
export function startWorker(hear, patience) {
  const worker = new Worker("worker.js", { type: "module" });
  const changed = new Set([...examples.keys(), ...own.keys()]);
  let timer = 0;

  function catchUp() {
    for (const path of changed) worker.postMessage({ type: "put", path, contents: read(path) });
    changed.clear();
  }

  /** @param {string} path @param {unknown} writer */
  function follow(path, writer) {
    if (writer === worker) return;
    changed.add(path);
    clearTimeout(timer);
    timer = setTimeout(catchUp, patience);
  }

  listeners.add(follow);
  worker.onerror = () => hear({ type: "stopped", text: "Its script could not be loaded." });
  worker.onmessage = (/** @type {MessageEvent<Message>} */ { data }) => {
    if (data.type !== "wrote") hear(data);
    else write(data.path, data.text === null ? null : encoded(data.text), worker);
  };
  return {
    /** @param {Order} order */
    order(order) {
      if (order.type !== "ready") catchUp();
      worker.postMessage(order);
    },
    stop() {
      listeners.delete(follow);
      worker.onmessage = null;
      worker.terminate();
    },
  };
}
