// What the tools do. Mouse, touch and keyboard all come here as presses, drags and releases.

/** @import {Area, Edit, Part, Point, Reply, Selection, Status, Turn, Word} from "../messages.js" */
/** @import {Request, Update} from "../messages.js" */
/** @typedef {import("./protocol.js").Connection<Request, Update>} Connection */
/** @import {Stage} from "./stage.js" */
import { askForClock } from "./clock.js";
import { ask, dropNotice, notify } from "./dialogs.js";
import { between, contains, difference, same, shifted, walk } from "./geometry.js";
import { ALL_SIDES } from "./protocol.js";

/** @typedef {Exclude<Part, "chip"> | "erase" | "note" | "clock" | "select" | "pan"} Tool */
/** @typedef {{start: Point, last: Point, hasMoved: boolean, moves: boolean}} Drag */
/** @typedef {Extract<Edit, {action: "label" | "note"}>} Writing */

const DOUBLE_CLICK_MS = 400;
const HINTS = {
  label: "Equal labels are one wire, as in `carry` or `sum[3]`.",
  note: "A note is no part of the circuit.",
};

export class Editor {
  /** @type {Tool} */
  tool = "wire";
  /** @type {Point | null} */
  cursor = null;
  /** What is selected or held, as the server last told. @type {Selection | null} */
  selection = null;
  /** Of the whole board. @type {Area | null} */
  #bounds = null;
  /** The selection's frame, which follows a drag at once. @type {Area | null} */
  frame = null;
  /** Wire that has been drawn, and that the server has yet to show. @type {Point[]} */
  pending = [];
  /** Whether a double click places one. */
  hasSwitches = true;
  onChange = () => {};
  /** A word that the server may yet refuse. @type {Writing | null} */
  #writing = null;
  #copied = "";
  /** The timing of each clock. @type {Map<string, string>} */
  #clocks = new Map();
  /** @type {Drag | null} */
  #drag = null;
  /** @type {{at: Point, time: number, isCrossing: boolean} | null} */
  #firstClick = null;
  #server;
  #stage;

  /** @param {Connection} server @param {Stage} stage */
  constructor(server, stage) {
    this.#server = server;
    this.#stage = stage;
  }

  /** Whether parts follow the cursor until they are put down. */
  get held() {
    return this.selection?.hold === "held";
  }

  /** How far the selection is shown from where the server has it. @returns {Point} */
  get shift() {
    const { selection, frame, cursor } = this;
    if (!selection || !frame) return [0, 0];
    if (this.held && cursor) return difference(cursor, selection.centre);
    return difference([frame.left, frame.top], [selection.frame.left, selection.frame.top]);
  }

  /** For when every request has been answered. @param {Status} status */
  show({ selection, clocks, bounds }) {
    this.#bounds = bounds;
    [this.#clocks, this.#writing] = [new Map(clocks), null];
    const frame = selection?.frame ?? null;
    if (this.#drag || (selection === this.selection && frame === this.frame)) return;
    if (selection?.hold === "landed" && this.selection?.blocked.length) dropNotice();
    [this.selection, this.frame] = [selection, frame];
    const { camera } = this.#stage;
    if (this.held) this.cursor ??= camera.cellAt([camera.width / 2, camera.height / 2]);
    this.onChange();
  }

  /** @param {Tool} tool */
  choose(tool) {
    this.tool = tool;
    this.drop();
  }

  selectAll() {
    this.choose("select");
    this.#select(this.#bounds);
  }

  /** Lets go of whatever is held, selected or picked. */
  drop() {
    this.#drag = null;
    this.#select(null);
    this.#server.send({ type: "pick", at: null });
    this.onChange();
  }

  /** @param {Point | null} cell */
  point(cell) {
    this.cursor = cell;
    this.#stage.refresh();
  }

  /** @param {Point} cell */
  press(cell) {
    const moves = this.frame !== null && contains(this.frame, ...cell);
    this.#drag = { start: cell, last: cell, hasMoved: false, moves };
    this.point(cell);
  }

  /** @param {Point} cell @param {Tool} tool */
  dragTo(cell, tool = this.tool) {
    const drag = this.#drag;
    this.point(cell);
    if (!drag || same(cell, drag.last) || this.held) return;
    const cells = [...(drag.hasMoved ? [] : [drag.start]), ...walk(drag.last, cell)];
    if (tool === "select") {
      if (!drag.moves) [this.selection, this.frame] = [null, between(drag.start, cell)];
      else if (this.frame) this.frame = shifted(this.frame, difference(cell, drag.last));
      this.onChange();
    } else if (tool === "erase") {
      this.edit({ action: "erase", cells }, drag.hasMoved);
    } else {
      this.pending.push(...cells);
      this.edit({ action: "draw", cells }, drag.hasMoved);
    }
    [drag.last, drag.hasMoved] = [cell, true];
  }

  /** @param {Tool} tool */
  release(tool = this.tool) {
    const drag = this.#drag;
    this.#drag = null;
    if (drag && !drag.hasMoved) {
      this.click(this.cursor ?? drag.start, tool);
    } else if (drag && tool === "select") {
      if (drag.moves) this.edit({ action: "move", by: difference(drag.last, drag.start) });
      else this.#select(this.frame);
    }
  }

  /** Forgets a press that turned out to be the start of a pinch. */
  cancel() {
    this.#drag = null;
  }

  /** @param {Point} at @param {Tool} tool */
  click(at, tool = this.tool) {
    if (this.held) {
      this.edit({ action: "drop", at });
    } else if (tool === "wire") {
      this.#clickWithWire(at);
    } else if (tool === "erase") {
      this.edit({ action: "erase", cells: [at] });
    } else if (tool === "label" || tool === "note") {
      const word = this.#stage.wordAt(at);
      const old = word && kindOf(word) === tool ? word : undefined;
      this.#write({ action: tool, at: old?.at ?? at, text: old?.text ?? "" }, HINTS[tool]);
    } else if (tool === "clock") {
      this.#setClock(at);
    } else if (tool === "select" || tool === "pan") {
      this.#select(null);
      this.#server.send({ type: "pick", at });
    } else {
      this.edit({ action: "place", at, part: tool });
    }
    this.onChange();
  }

  /** @param {Edit} edit @param {boolean} continues It is undone together with the edit before. */
  edit(edit, continues = false) {
    this.#server.send({ type: "edit", edit, continues });
  }

  copy() {
    if (this.frame) this.#server.send({ type: "copy" });
  }

  cut() {
    this.copy();
    this.clear();
  }

  clear() {
    if (this.frame) this.edit({ action: "clear" });
    else if (this.cursor) this.edit({ action: "erase", cells: [this.cursor] });
    this.drop();
  }

  paste(text = this.#copied) {
    if (text.trim()) this.#server.send({ type: "paste", text });
    else notify("Select a part of the board and copy it first.");
  }

  /** @param {Turn} turn */
  turn(turn) {
    if (this.frame) this.edit({ action: "turn", turn });
  }

  async saveChip() {
    const hint = "Its labels become its ports. It is saved beside this board.";
    const name = this.frame && (await ask("Name the chip", hint, ""));
    if (name) this.#server.send({ type: "save_chip", name });
  }

  /** @param {Reply} reply */
  receive(reply) {
    if (reply.type === "notice") {
      if (this.#writing) this.#write(this.#writing, reply.text);
      else notify(reply.text);
    } else if (reply.type === "copied") {
      this.#copied = reply.text;
      // A browser may refuse its clipboard. Pasting within the page works all the same.
      navigator.clipboard.writeText(reply.text).catch(() => {});
    }
    this.onChange();
  }

  /** @param {Area | null} frame */
  #select(frame) {
    [this.selection, this.frame] = [null, frame];
    this.#server.send({ type: "select", frame });
  }

  /** @param {Point} at */
  async #setClock(at) {
    const word = this.#stage.wordAt(at);
    const label = word && kindOf(word) === "label" ? word.text : "";
    const edit = await askForClock(at, label, this.#clocks);
    if (edit) this.edit(edit);
  }

  /** @param {Point} at */
  #clickWithWire(at) {
    const [first, time] = [this.#firstClick, performance.now()];
    this.#firstClick = null;
    if (first && same(first.at, at) && time - first.time < DOUBLE_CLICK_MS) {
      if (!first.isCrossing) return this.edit({ action: "place", at, part: "switch" }, true);
      notify("A switch needs three wires, and four meet here. Erase one of them first.");
      return this.edit({ action: "click", at }, true);
    }
    const cell = this.#stage.cellAt(at);
    if (cell?.[2] === "lamp") return this.#server.send({ type: "pick", at });
    if (cell?.[2] === "label") return this.#server.send({ type: "click_label", at });
    // Two quick clicks on a switch or a crossing turn it, and turn it back.
    const isCrossing = cell?.[3] === ALL_SIDES;
    const mayBeSwitch = this.hasSwitches && (!cell || cell[2] === "wire");
    if (mayBeSwitch) this.#firstClick = { at, time, isCrossing };
    this.edit({ action: "click", at });
  }

  /** @param {Writing} writing With the text to start from. @param {string} hint */
  async #write(writing, hint) {
    this.#writing = null;
    const text = await ask(writing.action === "label" ? "Label" : "Note", hint, writing.text);
    if (text) this.edit((this.#writing = { ...writing, text }));
  }
}

/** @param {Word} word */
function kindOf({ role }) {
  return role === "loose" ? "label" : role;
}
