// What the game says beyond one level: of better chips, and at its end.

/** @import {Setting} from "../messages.js" */
import { box, make, plural, prose } from "./dom.js";

/** @param {string[]} chips Those on the board of which a better one has been made since. */
export function showOlderChips(chips) {
  const names = new Intl.ListFormat("en").format(chips.map((chip) => `\`${chip}\``));
  const text = `This board keeps the ${names} that it was made with. You have done better since.`;
  box("older-chips").hidden = !chips.length;
  box("older-chips-text").replaceChildren(...prose(text));
}

/** The style sheet shows it once the level is solved. @param {Setting} setting */
export function showEnding({ lesson, levels }) {
  // The last entry is the free board.
  const scores = levels.slice(0, -1).map(({ best }) => best);
  const isLast = lesson?.number === scores.length;
  box("ending").hidden = !isLast;
  box("next").textContent = isLast ? "Open the free board" : "Next level";
  if (!isLast) return;
  const open = scores.filter((best) => !best).length;
  const relays = scores.reduce((sum, best) => sum + (best?.relays ?? 0), 0);
  const tally = open
    ? `You have ${plural(open, "level")} still to solve.`
    : `You have solved all ${scores.length} levels, with ${plural(relays, "relay")} in all.`;
  box("ending").replaceChildren(
    make("h3", {}, "You have built a watch"),
    make("p", {}, "It began with one lamp, and it is nothing but wire and switches. ", tally),
    make("p", {}, "The free board has every chip that you have earned, and the whole library."),
  );
}
