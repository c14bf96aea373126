// Running, stepping and waiting for a condition.

import { dropNotice } from "../dialogs.js";
import { box, button, element, plural, sentence } from "../dom.js";
import { on, send } from "./server.js";

const speed = element("speed", HTMLInputElement);
const until = element("until", HTMLInputElement);
const isFastest = () => speed.value === speed.max;
const rounded = new Intl.NumberFormat("en", { notation: "compact" });

on("clock", ({ tick, running, speed: asked, rate, can_back, message, hazard }) => {
  box("tick").textContent = BigInt(tick).toLocaleString("en");
  button("run").ariaPressed = String(running);
  button("back").disabled = !can_back;
  if (document.activeElement !== speed) speed.value = asked ? String(Math.log2(asked)) : speed.max;
  speed.title = asked ? `${plural(asked, "tick")} a second` : "As fast as can be";
  const shown = asked && asked < 1024 ? asked : rate;
  box("rate").textContent = running && shown ? `${rounded.format(shown)} a second` : "";
  for (const [id, text] of Object.entries({ message, hazard })) {
    if (box(id).title === (text ?? "") && box(id).hidden === !text) continue;
    [box(id).hidden, box(id).title] = [!text, text ?? ""];
    box(id).replaceChildren(...sentence(text ?? ""));
  }
});

for (const type of /** @type {const} */ (["step", "back", "rewind"])) {
  button(type).onclick = () => send({ type });
}
button("run").onclick = () => send({ type: "run", running: button("run").ariaPressed !== "true" });
speed.oninput = () => send({ type: "speed", speed: isFastest() ? 0 : 2 ** speed.valueAsNumber });
box("until-form").onsubmit = (event) => {
  event.preventDefault();
  dropNotice();
  if (until.value.trim()) send({ type: "until", condition: until.value.trim() });
};
