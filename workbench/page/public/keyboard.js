// Keys. Those of buttons are their `aria-keyshortcuts`; the rest move and use the cursor.

/** @import {Camera} from "./camera.js" */
/** @import {Editor} from "./editor.js" */
/** @import {Point} from "../messages.js" */

/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowUp: [0, -1], ArrowRight: [1, 0], ArrowDown: [0, 1], ArrowLeft: [-1, 0] };

/** @param {HTMLElement} surface @param {Editor} editor @param {Camera} camera */
export function listenToKeys(surface, editor, camera) {
  let isDragging = false;
  const isTyping = () => document.querySelector("dialog[open]") !== null;

  /** With Shift, it drags. @param {Point} step @param {boolean} drags */
  function moveCursor([across, down], drags) {
    const from = editor.cursor ?? camera.cellAt([camera.width / 2, camera.height / 2]);
    /** @type {Point} */
    const to = editor.cursor ? [from[0] + across, from[1] + down] : from;
    if (drags && !isDragging) editor.press(from);
    isDragging = drags;
    if (drags) editor.dragTo(to);
    else editor.point(to);
    camera.reveal(to);
    surface.focus();
  }

  document.addEventListener("keydown", (event) => {
    if (isTyping() || event.altKey) return;
    const arrow = ARROWS[event.key];
    const isOnControl = event.target !== surface && event.target !== document.body;
    if (isOnControl && (event.key === "Enter" || event.key === " ")) return;
    if (arrow && event.target instanceof HTMLInputElement) return;
    const shortcut = buttonFor(event);
    if (arrow) moveCursor(arrow, event.shiftKey);
    else if (event.key === "Enter" && editor.cursor) editor.click(editor.cursor);
    else if (event.key === "Delete" || event.key === "Backspace") editor.clear();
    else if (event.key === "Escape") editor.drop();
    else if (event.key === "a" && (event.ctrlKey || event.metaKey)) editor.selectAll();
    else if (shortcut) shortcut.click();
    else return;
    event.preventDefault();
  });

  document.addEventListener("keyup", (event) => {
    if (event.key !== "Shift" || !isDragging) return;
    isDragging = false;
    editor.release();
  });

  document.addEventListener("paste", (event) => {
    if (!isTyping()) editor.paste(event.clipboardData?.getData("text/plain") || undefined);
  });
}

/** @param {KeyboardEvent} event */
function buttonFor({ key, ctrlKey, metaKey, shiftKey }) {
  const name = { " ": "Space", "+": "Plus" }[key] ?? key.charAt(0).toUpperCase() + key.slice(1);
  const keys = ctrlKey || metaKey ? `Control+${shiftKey ? "Shift+" : ""}${name}` : name;
  const buttons = [...document.querySelectorAll("button")];
  return buttons.find((button) => {
    return !button.hidden && button.ariaKeyShortcuts?.split(" ").includes(keys);
  });
}
