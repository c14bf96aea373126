// Ties the page together: updates from the server go to the screen, and buttons to the server.

/** @import {Tool} from "./editor.js" */
/** @import {Clock, Reply, Request, Setting, Status, Trace, Update} from "../messages.js" */
import { chooseChip, chooseLevel, dropNotice, show } from "./dialogs.js";
import { DIGIT } from "./digit.js";
import { box, button, element, plural, sentence } from "./dom.js";
import { Editor } from "./editor.js";
import { showEnding, showOlderChips } from "./game.js";
import { reportGestures, showKeeping } from "./keeping.js";
import { listenToKeys } from "./keyboard.js";
import { paintOverlay } from "./overlay.js";
import { showLesson, showPorts, showVerdict } from "./panel.js";
import { showPlaying } from "./playing.js";
import { listenToPointers } from "./pointer.js";
import { showProblems } from "./problems.js";
import { Connection } from "./protocol.js";
import { showPurposes } from "./purposes.js";
import { Stage } from "./stage.js";
import { showTrace } from "./trace.js";

const ZOOM_STEP = 1.25;

/** @type {{setting?: Setting, status?: Status, clock?: Clock, trace?: Trace | null}} */
const latest = {};
/** @type {Connection<Request, Update>} */
const server = new Connection(receive);
export const stage = new Stage((request) => server.send(request));
const { camera } = stage;
const editor = new Editor(server, stage);
const speed = element("speed", HTMLInputElement);
const tools = [...box("tools").querySelectorAll("button")];

/** @param {Update} update */
function receive({ setting, status, keeping, clock, ports, verdict, trace, chunks, replies }) {
  if (setting) showSetting(setting);
  if (clock) showClock(clock);
  if (ports) showPorts(ports, (port, bit) => server.send({ type: "toggle", port, bit }));
  if (verdict) showVerdict(verdict, latest.setting?.lesson?.chip ?? "");
  if (status) showStatus(status);
  if (keeping) showKeeping(keeping, server);
  if (trace !== undefined) showTrace((latest.trace = trace), camera);
  replies.forEach(showReply);
  if (!server.isWaiting) editor.pending = [];
  if (!server.isWaiting && latest.status) editor.show(latest.status);
  stage.receive(chunks);
  if (!replies.some(({ type }) => type === "overview")) stage.outdateOverview();
}

/** @param {Setting} setting */
function showSetting(setting) {
  if (setting.title !== latest.setting?.title && setting.lesson) dropNotice();
  const { title, lesson, levels, parts, chips, saves_itself } = (latest.setting = setting);
  document.title = `${title} · relayc`;
  document.body.dataset.mode = lesson ? "level" : "free";
  box("title").textContent = title;
  box("level-number").textContent = lesson ? `Level ${lesson.number}` : "Levels";
  button("open-levels").hidden = !levels.length;
  button("save").hidden = saves_itself;
  button("save-chip").hidden = button("clock-tool").hidden = Boolean(lesson);
  for (const it of document.querySelectorAll("[data-part]")) {
    it.toggleAttribute("hidden", !parts.some((part) => part === it.getAttribute("data-part")));
  }
  editor.hasSwitches = parts.includes("switch");
  button("open-chips").hidden ||= !chips.length;
  const count = tools.filter(({ hidden }) => !hidden).length;
  box("tools").style.setProperty("--row", String(count > 8 ? Math.ceil(count / 2) : count));
  showLesson(lesson, (fingerprint) => server.send({ type: "open_solution", fingerprint }));
  showOlderChips(lesson?.older_chips ?? []);
  showEnding(setting);
}

/** @param {Status} status */
function showStatus(status) {
  const isAnother = status.opened !== latest.status?.opened;
  latest.status = status;
  showPlaying(status.playing);
  button("undo").disabled = !status.can_undo;
  button("redo").disabled = !status.can_redo;
  button("save").classList.toggle("primary", !status.saved);
  button("save").textContent = status.saved && status.bounds ? "Saved" : "Save";
  box("relays").textContent = plural(status.relays, "relay");
  stage.setBounds(status.bounds);
  box("welcome").hidden = Boolean(status.bounds);
  showProblems(status, camera, (cell) => editor.point(cell));
  if (!isAnother) return;
  editor.choose("wire");
  // The panel has changed, and on a phone the board's size with it.
  requestAnimationFrame(() => requestAnimationFrame(fit));
  isFitting = true;
}

/** @param {Clock} clock */
function showClock(clock) {
  latest.clock = clock;
  box("tick").textContent = clock.tick.toLocaleString("en");
  button("run").ariaPressed = String(clock.running);
  button("back").disabled = !clock.can_back;
  if (document.activeElement !== speed) speed.valueAsNumber = Math.log2(clock.speed);
  speed.title = `${plural(clock.speed, "tick")} a second`;
}

/** @param {Reply} reply */
async function showReply(reply) {
  if (reply.type === "overview") return stage.overview.receive(reply.overview);
  if (reply.type === "purposes") return showPurposes(reply.purposes);
  if (reply.type !== "conflict") return editor.receive(reply);
  box("conflict-text").replaceChildren(...sentence(reply.text));
  const type = await show("conflict");
  if (type === "save_copy" || type === "reload") server.send({ type });
}

let isFitting = false;

function fit() {
  isFitting = false;
  camera.fit(latest.status?.bounds ?? { left: 0, top: 0, right: 23, bottom: 15 });
}

/** @param {number} number */
function openLevel(number) {
  if (number) server.send({ type: "open_level", number });
}

/** @type {Record<string, () => unknown>} */
const actions = {
  "open-levels": async () => latest.setting && openLevel(await chooseLevel(latest.setting)),
  "open-chips": async () => {
    server.send({ type: "purposes" });
    const name = await chooseChip(latest.setting?.chips ?? []);
    if (name) server.send({ type: "take_chip", name });
  },
  "renew-chips": () => server.send({ type: "renew_chips" }),
  "save-now": () => server.send({ type: "save" }),
  "take-digit": () => editor.paste(DIGIT),
  "open-help": () => show("help"),
  next: () => openLevel((latest.setting?.lesson?.number ?? 0) + 1),
  "start-over": () => editor.edit({ action: "start_over" }),
  replay: () => server.send({ type: "replay" }),
  run: () => server.send({ type: "run", running: !latest.clock?.running }),
  copy: () => editor.copy(),
  cut: () => editor.cut(),
  paste: () => editor.paste(),
  clear: () => editor.clear(),
  rotate: () => editor.turn("rotate"),
  mirror: () => editor.turn("mirror"),
  "save-chip": () => editor.saveChip(),
  "zoom-in": () => camera.zoom(ZOOM_STEP),
  "zoom-out": () => camera.zoom(1 / ZOOM_STEP),
  "panel-handle": () => {
    const handle = button("panel-handle");
    handle.ariaExpanded = String(handle.ariaExpanded !== "true");
  },
  fit,
};
for (const type of /** @type {const} */ (["undo", "redo", "step", "back", "rewind", "save"])) {
  actions[type] = () => server.send({ type });
}
for (const [id, action] of Object.entries(actions)) button(id).onclick = action;
for (const tool of tools.filter(({ value }) => value)) {
  tool.onclick = () => editor.choose(/** @type {Tool} */ (tool.value));
}
speed.oninput = () => server.send({ type: "speed", speed: 2 ** speed.valueAsNumber });

editor.onChange = () => {
  for (const tool of tools) tool.ariaPressed = String(tool.value === editor.tool);
  box("selection").hidden = editor.tool !== "select" && !editor.held;
  for (const id of ["copy", "cut", "clear", "save-chip"]) button(id).disabled = !editor.selection;
  button("rotate").disabled = button("mirror").disabled = !editor.selection;
  box("overlay").dataset.tool = editor.tool;
  stage.refresh();
};
stage.overlay = (/** @type {CanvasRenderingContext2D} */ pen) => {
  return paintOverlay(pen, editor, latest.status?.marks ?? [], latest.trace ?? null);
};
stage.onPainted = () => (document.body.ariaBusy = String(server.isWaiting || isFitting));
listenToPointers(box("overlay"), editor, stage);
listenToKeys(box("overlay"), editor, camera);
reportGestures(box("overlay"), server);
// A button that kept the focus after a click would take Space and Enter from the board.
addEventListener("click", ({ detail }) => {
  if (detail && !document.querySelector("dialog[open]")) box("overlay").focus();
});
addEventListener("beforeunload", (event) => {
  if (latest.status?.saved === false && box("offline").hidden) event.preventDefault();
});
