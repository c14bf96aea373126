// What the level's test is doing on the board, under the verdict.

/** @import {Playing} from "../messages.js" */
import { box } from "./dom.js";

/** What is said, and what the button beside it offers. @type {Record<Playing, string[]>} */
const WORDS = {
  lead_up: ["The board is playing what leads up to this case.", "Play it again"],
  case: ["The board shows this case.", "Play it again"],
  stopped: ["You have set a label by hand, so the test has stopped.", "Back to the test"],
};

/** @param {Playing | null} playing */
export function showPlaying(playing) {
  const words = playing && WORDS[playing];
  box("playing").hidden = box("replay").hidden = !words;
  if (words) [box("playing").textContent, box("replay").textContent] = words;
}
