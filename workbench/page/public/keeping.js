// What stands between the board and its file: a draft to restore, or trouble on the disk.

/** @import {Keeping, Offer} from "../messages.js" */
/** @import {Request, Update} from "../messages.js" */
/** @typedef {import("./protocol.js").Connection<Request, Update>} Connection */
import { notify, show } from "./dialogs.js";
import { box, element, plural, prose } from "./dom.js";

/** The one that the dialog asks about. @type {Offer | null} */
let offered = null;

/** @param {Keeping} keeping @param {Connection} server */
export async function showKeeping({ offer, warning }, server) {
  box("disk").hidden = !warning;
  box("disk-text").replaceChildren(...prose(warning ?? ""));
  const dialog = element("draft", HTMLDialogElement);
  offered = offer;
  // Another page may have answered.
  if (!offer) return dialog.close();
  box("draft-text").replaceChildren(...prose(describe(offer)));
  if (dialog.open) return;
  const answer = await show("draft");
  if (!offered) return;
  const isDecided = answer === "restore" || answer === "discard";
  server.send({ type: "answer_draft", answer: isDecided ? answer : "later" });
  if (!isDecided) notify("The draft is kept, and will be offered at the next start.");
}

/** @param {Offer} offer */
function describe({ name, is_outdated, others }) {
  return [
    `A draft holds changes to \`${name}\` that were never saved.`,
    is_outdated ? "The file has changed since, so the draft can be saved only as a copy." : "",
    others ? `Besides it, ${plural(others, "other draft")} of this board can be restored.` : "",
  ].join(" ");
}

/**
 * Tells the server while a stroke is under way, so that half of one is not kept as a solution.
 * @param {HTMLElement} surface @param {Connection} server
 */
export function reportGestures(surface, server) {
  let isUnderWay = false;
  const report = (/** @type {boolean} */ is_under_way) => {
    if (is_under_way !== isUnderWay) server.send({ type: "gesture", is_under_way });
    isUnderWay = is_under_way;
  };
  surface.addEventListener("pointerdown", () => report(true));
  addEventListener("keydown", ({ key, shiftKey }) => {
    if (shiftKey && key.startsWith("Arrow")) report(true);
  });
  addEventListener("keyup", ({ key }) => key === "Shift" && report(false));
  for (const end of ["pointerup", "pointercancel", "blur"]) {
    addEventListener(end, () => report(false));
  }
}
