// Keys: those of a circuit that has a keyboard go to it, and otherwise some work the buttons.

import { box } from "../dom.js";
import { on, send } from "./server.js";

/** By their place on the keyboard, the latest last. @type {Map<string, string>} */
const held = new Map();
let hasKeyboard = false;

on("front", (front) => {
  hasKeyboard = Boolean(front?.has_keyboard);
  box("keyboard").hidden = !hasKeyboard;
});

function tell() {
  send({ type: "key", key: [...held.values()].at(-1) ?? "" });
}

addEventListener("keydown", (event) => {
  const { key, code, target, ctrlKey, metaKey, altKey } = event;
  const isIn = (/** @type {string} */ it) => target instanceof Element && target.closest(it);
  // The slider keeps the focus after it has been moved.
  const isTyping = isIn("input, select, dialog, [contenteditable]");
  if (ctrlKey || metaKey || altKey || (isTyping && !(hasKeyboard && isIn("#speed")))) return;
  if ((key === " " || key === "Enter") && isIn("button, summary, a")) return;
  if (!hasKeyboard) {
    const name = CSS.escape(key === " " ? "Space" : key);
    const shortcut = document.querySelector(`[aria-keyshortcuts="${name}"]`);
    if (!(shortcut instanceof HTMLElement)) return;
    shortcut.click();
  } else if (["Tab", "Shift", "CapsLock"].includes(key)) {
    return;
  } else if (!held.has(code)) {
    held.set(code, key === "Escape" ? "Esc" : key.replace(/^Arrow/, ""));
    tell();
  }
  event.preventDefault();
});

addEventListener("keyup", ({ code }) => held.delete(code) && tell());

// No key comes up in a window that has lost the focus.
addEventListener("blur", () => {
  if (!held.size) return;
  held.clear();
  tell();
});

// A button that kept the focus after a click would take Space and Enter.
addEventListener("click", ({ detail, target }) => {
  if (detail && target instanceof Element) target.closest("button")?.blur();
});
