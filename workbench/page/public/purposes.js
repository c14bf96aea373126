// What each chip in the list does. The server is asked whenever the list opens.

/** @import {Purpose} from "../messages.js" */
import { box, make, prose } from "./dom.js";

/** @type {Map<string, string>} */
let purposes = new Map();

/** @param {string} chip */
export const purposeOf = (chip) => purposes.get(chip) ?? "";

/** @param {string} chip */
export function chipButton(chip) {
  const purpose = make("small", {}, ...prose(purposeOf(chip)));
  return make("button", { value: chip }, make("b", {}, chip), purpose);
}

/** The buttons stay, or the answer could swallow a click. @param {Purpose[]} known */
export function showPurposes(known) {
  purposes = new Map(known.map(({ chip, text }) => [chip, text]));
  for (const button of box("chip-list").querySelectorAll("button")) {
    button.querySelector("small")?.replaceChildren(...prose(purposeOf(button.value)));
  }
}
