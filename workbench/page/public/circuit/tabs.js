// Which of the details is shown. The others are not worked out.

/** @import {Tab} from "../../inspector.js" */
import { box } from "../dom.js";
import { restarts, send } from "./server.js";

const tabs = [...box("tabs").querySelectorAll("button")];
/** @type {Tab} */
let open = "inside";

/** @param {Tab} tab */
export function openTab(tab) {
  for (const it of tabs) {
    it.ariaSelected = String(it.value === tab);
    box(it.value).hidden = it.value !== tab;
  }
  send({ type: "look", tab: (open = tab) });
}

/** @param {Tab} tab @param {boolean} isOffered */
export function offerTab(tab, isOffered) {
  for (const it of tabs) if (it.value === tab) it.hidden = !isOffered;
  if (open === tab && !isOffered) openTab("inside");
}

for (const it of tabs) it.onclick = () => openTab(/** @type {Tab} */ (it.value));
restarts.push(() => openTab(open));
openTab(open);
