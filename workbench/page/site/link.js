// The site's way to relayc, which runs in a worker. One that is stuck in a long job can be stopped.

/** @import {Connect} from "../public/link.js" */
/** @import {Message} from "./program.js" */
import { box, make, sentence } from "../public/dom.js";
import { listeners, page } from "./store.js";
import { circuit } from "./subject.js";
import { startWorker } from "./workers.js";

/** How long a worker may say nothing before it can be stopped, and how long typing has to pause. */
const [SILENCE_MS, TYPING_MS] = [1500, 300];
const USUAL_SPEED = 8;

const busy = make("div", { id: "busy", className: "floating", role: "status", hidden: true });
const again = make("button", { id: "start-again", className: "primary" }, "Start again");
/** @type {ReturnType<typeof startWorker> | null} */
let worker = null;
let timer = 0;

/** @param {string} reason */
export function stop(reason) {
  worker?.stop();
  worker = null;
  clearTimeout(timer);
  box("offline-text").replaceChildren(...sentence(reason));
  [box("offline").hidden, busy.hidden] = [false, true];
}

function command() {
  const { file, top, load = [], keys, speed = USUAL_SPEED } = circuit;
  if (page === "playground") return { type: "inspect", file, top, load, keys, speed };
  return page === "draw" ? { type: "edit", file } : { type: "play" };
}

/** @type {Connect} */
export const connect = (onUpdate, onRestart) => {
  /** @param {Message} message */
  function hear(message) {
    if (message.type === "stopped") return stop(message.text);
    clearTimeout(timer);
    busy.hidden = true;
    timer = setTimeout(() => (busy.hidden = false), SILENCE_MS);
    if (message.type !== "frame" || message.update === null) return;
    worker?.order({ type: "ready" });
    onUpdate(message.update);
  }

  function start() {
    box("offline").hidden = true;
    worker = startWorker(hear, page === "playground" ? TYPING_MS : 0);
    worker.order({ type: "serve", command: command() });
    hear({ type: "frame", update: null, pause: 0 });
  }

  function restart() {
    start();
    onRestart();
  }

  const onclick = () => stop("You have stopped it.");
  busy.append("relayc is busy", make("button", { className: "outlined", onclick }, "Stop"));
  box("offline").append(again);
  box("offline").before(busy);
  // A board has a draft to come back to, and an editor would lose what it can undo.
  again.onclick = page === "playground" ? restart : () => location.reload();
  listeners.add((_, writer) => page === "playground" && writer && !worker && restart());
  start();
  return (text) => worker?.order({ type: "request", text });
};
