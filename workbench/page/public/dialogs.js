// Questions, notices, and the two menus: levels and chips.

/** @import {Score, Setting} from "../messages.js" */
import { box, element, make, plural, prose, sentence } from "./dom.js";
import { chipButton, purposeOf } from "./purposes.js";

const NOTICE_MS = 5000;
let noticeTimer = 0;

/** @param {string} text */
export function notify(text) {
  const notice = box("notice");
  notice.replaceChildren(...sentence(text));
  notice.hidden = false;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(dropNotice, NOTICE_MS);
}

export function dropNotice() {
  box("notice").hidden = true;
}

/**
 * Shows a dialog, and gives the value of the button that closed it, which is empty for none.
 * @param {string} id @returns {Promise<string>}
 */
export function show(id) {
  const dialog = element(id, HTMLDialogElement);
  dialog.returnValue = "";
  dialog.onclick = (event) => void (event.target === dialog && dialog.close());
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}

/** @param {string} title @param {string} hint @param {string} text */
export async function ask(title, hint, text) {
  const input = element("ask-text", HTMLInputElement);
  box("ask-title").textContent = title;
  box("ask-hint").replaceChildren(...prose(hint));
  input.value = text;
  input.select();
  return (await show("ask")) ? input.value.trim() : "";
}

/** Gives the number of the level chosen, or 0. @param {Setting} setting */
export async function chooseLevel({ levels, lesson }) {
  const current = lesson?.number ?? levels.length;
  const cards = levels.map(({ title, best, has_draft }, index) => {
    const number = index + 1;
    const draft = has_draft ? [make("em", { className: "draft" }, "draft")] : [];
    return make(
      "button",
      { value: String(number), className: best ? "solved" : "", autofocus: number === current },
      make("b", {}, number === levels.length ? "∞" : String(number)),
      make("span", {}, title),
      make("small", {}, best ? scoreText(best) : "", ...draft),
    );
  });
  box("level-list").replaceChildren(...cards);
  return Number(await show("levels"));
}

/** Gives the chip chosen, with any arguments that were typed. @param {string[]} chips */
export async function chooseChip(chips) {
  const filter = element("chip-filter", HTMLInputElement);
  filter.value = "";
  const list = () => {
    const [typed, ...rest] = filter.value.trim().split("<");
    const has = (/** @type {string} */ text) => text.toLowerCase().includes(typed.toLowerCase());
    const starts = (/** @type {string} */ it) => it.toLowerCase().startsWith(typed.toLowerCase());
    const described = chips.filter((it) => has(purposeOf(it)));
    const found = [...new Set([...chips.filter(starts), ...chips.filter(has), ...described])];
    const names = rest.length ? [filter.value.trim()] : found;
    box("chip-list").replaceChildren(...names.map(chipButton));
  };
  filter.oninput = list;
  list();
  const chosen = await show("chips");
  if (!/<[^\d]/.test(chosen)) return chosen;
  const [name, parameters] = chosen.split(/[<>]/);
  const numbers = await ask(chosen, `Give a number for each of: ${parameters}.`, "");
  return numbers && `${name}<${numbers}>`;
}

/** @param {Score} score */
export function scoreText({ relays, ticks }) {
  return `${plural(relays, "relay")} · ${plural(ticks, "tick")}`;
}
