// Mouse, pen and touch. One pointer uses the tool; two, or the middle button, move the view.
//
// A finger that moves may yet turn out to be half of a pinch. So its stroke is only shown as a
// trail, and reaches the board when it is lifted with no other finger having come down.

/** @import {Editor, Tool} from "./editor.js" */
/** @import {Stage} from "./stage.js" */
/** @import {Point} from "../messages.js" */
import { same } from "./geometry.js";

const [MIDDLE_BUTTON, RIGHT_BUTTON] = [1, 2];
/** Pixels that a press may slip, even into the next cell, and still be a click. */
const SLIP = 6;
/** Pixels a line, for a wheel that counts in lines. */
const LINE = 32;

/** @param {HTMLElement} surface @param {Editor} editor @param {Stage} stage */
export function listenToPointers(surface, editor, stage) {
  const { camera } = stage;
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  /** @type {{tool: Tool, start: Point, hasLeft: boolean}} */
  let gesture = { tool: "pan", start: [0, 0], hasLeft: true };

  /** Until all fingers are lifted, they only move the view. */
  function onlyMoveView() {
    gesture = { ...gesture, tool: "pan", hasLeft: true };
    stage.trail = [];
    editor.cancel();
    stage.refresh();
  }

  // The second finger counts wherever it lands.
  addEventListener("pointerdown", (event) => {
    if (pressed.size && !pressed.has(event.pointerId)) onlyMoveView();
  });

  surface.addEventListener("pointerdown", (event) => {
    const pixel = pixelOf(event);
    surface.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixel);
    if (pressed.size > 1 || !event.isPrimary || event.button === MIDDLE_BUTTON) {
      return onlyMoveView();
    }
    const tool = event.button === RIGHT_BUTTON ? "erase" : editor.tool;
    gesture = { tool, start: pixel, hasLeft: false };
    const editsAsItMoves = tool !== "select" && tool !== "pan" && !editor.held;
    if (event.pointerType === "touch" && editsAsItMoves) stage.trail = [camera.cellAt(pixel)];
    else editor.press(camera.cellAt(pixel));
  });

  surface.addEventListener("pointermove", (event) => {
    const [pixel, before] = [pixelOf(event), pressed.get(event.pointerId)];
    const cell = camera.cellAt(pixel);
    if (!before) return editor.point(cell);
    gesture.hasLeft ||= distance(pixel, gesture.start) > SLIP;
    if (!gesture.hasLeft) return;
    pressed.set(event.pointerId, pixel);
    if (gesture.tool === "pan") return moveView(event.pointerId, before, pixel);
    const last = stage.trail.at(-1);
    if (!last) return editor.dragTo(cell, gesture.tool);
    if (!same(last, cell)) stage.trail.push(cell);
    stage.refresh();
  });

  /** @param {number} pointer @param {Point} from @param {Point} to */
  function moveView(pointer, from, to) {
    editor.cancel();
    const other = [...pressed].find(([id]) => id !== pointer)?.[1];
    camera.pan((to[0] - from[0]) / pressed.size, (to[1] - from[1]) / pressed.size);
    if (other && distance(from, other) > SLIP) {
      const factor = distance(to, other) / distance(from, other);
      camera.zoom(factor, [(to[0] + other[0]) / 2, (to[1] + other[1]) / 2]);
    }
  }

  surface.addEventListener("pointerup", (event) => {
    if (!pressed.delete(event.pointerId) || (gesture.tool === "pan" && gesture.hasLeft)) return;
    const [first, ...rest] = stage.trail.splice(0);
    if (first) editor.press(first);
    for (const cell of rest) editor.dragTo(cell, gesture.tool);
    editor.release(gesture.tool);
  });
  surface.addEventListener("pointercancel", (event) => {
    pressed.delete(event.pointerId);
    onlyMoveView();
  });
  surface.addEventListener("pointerleave", () => editor.held || editor.point(null));
  surface.addEventListener("contextmenu", (event) => event.preventDefault());
  // Else a browser follows a tap with a click, which lands on the dialog that the tap has opened,
  // and takes a quick stroke for a fling, which swallows the next tap.
  surface.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });

  // A trackpad's pinch arrives as the wheel with Ctrl.
  const onWheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    // The board would move under a button that is held, which would draw across it.
    if (pressed.size && gesture.tool !== "select") return;
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE;
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    if (!event.ctrlKey && !event.metaKey) return camera.pan(-across, -down);
    camera.zoom(Math.exp(-Math.max(-25, Math.min(25, down)) / 100), pixelOf(event));
  };
  surface.addEventListener("wheel", onWheel, { passive: false });
}

/** @param {MouseEvent} event @returns {Point} */
function pixelOf(event) {
  return [event.offsetX, event.offsetY];
}

/** @param {Point} a @param {Point} b */
function distance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}
