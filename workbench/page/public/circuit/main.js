// The page of a circuit: its title and its errors. Each other part looks after itself.

import { notify } from "../dialogs.js";
import { box, element, make, plural } from "../dom.js";
import "./front.js";
import "./inside.js";
import "./keys.js";
import "./memories.js";
import { on, onReply, send } from "./server.js";
import { sourceLink } from "./source.js";
import "./tests.js";
import "./time.js";
import "./tree.js";
import "./waves.js";

const top = element("top", HTMLInputElement);

on("file", ({ name, chips, top: chip, problems }) => {
  document.title = `${name} · relayc`;
  box("title").textContent = name.split("/").at(-1) ?? name;
  box("chips").replaceChildren(...chips.map((value) => make("option", { value })));
  box("top-form").hidden = chips.length === 1 && !chip && !problems.length;
  if (document.activeElement !== top) top.value = chip ?? "";
  const rows = problems.map(({ text, error, at }) => {
    const [first, ...rest] = text.split("\n");
    return make(
      "details",
      { className: error ? "error" : "", open: error },
      make("summary", {}, first, " ", sourceLink(at)),
      make("pre", {}, rest.join("\n")),
    );
  });
  box("faults").replaceChildren(...rows);
});

on("front", (front) => {
  box("relays").textContent = front ? plural(front.contacts, "contact") : "";
  box("outside").hidden = !front;
  top.placeholder = front?.chip ?? "Top chip";
});

onReply("notice", ({ text }) => notify(text));

top.onchange = () => send({ type: "top", chip: top.value });
box("top-form").onsubmit = (event) => event.preventDefault();
