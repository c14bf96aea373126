// The clock tool's dialog.

/** @import {Edit, Point} from "../messages.js" */
import { show } from "./dialogs.js";
import { button, element } from "./dom.js";

const USUAL = "low: 4, high: 4";

/**
 * Gives the edit that adds, changes or removes a clock, unless the dialog is cancelled.
 * @param {Point} at @param {string} label The one that stands there, if any.
 * @param {Map<string, string>} clocks The timing of each. @returns {Promise<Edit | null>}
 */
export async function askForClock(at, label, clocks) {
  const [name, low, high, pattern] = ["name", "low", "high", "pattern"].map((field) => {
    return element(`clock-${field}`, HTMLInputElement);
  });
  const showTiming = (/** @type {string} */ timing) => {
    const ticks = /^low:\s*(\d+),\s*high:\s*(\d+)$/.exec(timing);
    [low.value, high.value] = ticks ? [ticks[1], ticks[2]] : ["", ""];
    pattern.value = ticks ? "" : timing.replace(/^"(.*)"$/, "$1");
    low.disabled = high.disabled = !ticks;
  };
  pattern.oninput = () => (low.disabled = high.disabled = pattern.value.trim() !== "");
  // A further label of a clock should not change its timing unasked.
  name.oninput = () => {
    const known = clocks.get(name.value.trim());
    if (known) showTiming(known);
  };
  name.value = label || freeName(clocks);
  name.select();
  showTiming(clocks.get(label) ?? USUAL);
  button("clock-remove").hidden = !clocks.has(label);

  const choice = await show("clock");
  if (choice === "remove") return { action: "remove_clock", name: label };
  const written = pattern.value.trim().replace(/^\w+$/, '"$&"');
  const timing = written || `low: ${low.value}, high: ${high.value}`;
  return choice ? { action: "clock", at, name: name.value.trim(), timing } : null;
}

/** @param {Map<string, string>} clocks */
function freeName(clocks) {
  let name = "clk";
  for (let number = 2; clocks.has(name); number++) name = `clk${number}`;
  return name;
}
