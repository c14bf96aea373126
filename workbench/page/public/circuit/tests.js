// The file's tests, and going through one that has failed.

import { box, button, make, plural } from "../dom.js";
import { on, send } from "./server.js";
import { sourceLink } from "./source.js";
import { offerTab } from "./tabs.js";

on("tests", (tests) => {
  const count = (/** @type {string} */ state) => tests.filter((it) => it.state === state).length;
  const isRunning = count("waiting") > 0;
  offerTab("tests", tests.length > 0);
  button("run-tests").textContent = isRunning ? "Stop" : `Run ${plural(tests.length, "test")}`;
  button("run-tests").onclick = () => send({ type: isRunning ? "stop_tests" : "run_tests" });
  const hasRun = count("idle") < tests.length;
  box("tally").textContent = hasRun ? `${count("passed")} passed, ${count("failed")} failed` : "";
  const rows = tests.map(({ title, at, state, ticks, text, can_replay }, test) => {
    const isOver = state === "passed" || state === "failed";
    const outcome = make("small", {}, isOver ? `${state} after ${plural(ticks, "tick")}` : "");
    const replay = make("button", { className: "outlined", hidden: !can_replay }, "Replay");
    replay.onclick = () => {
      send({ type: "replay", test });
      box("views").scrollTo(0, 0);
    };
    const heading = make("div", { className: "controls" }, title, sourceLink(at), outcome, replay);
    return make("li", { className: state }, heading, make("pre", {}, isOver ? text : ""));
  });
  box("test-list").replaceChildren(...rows);
});

on("front", (front) => {
  box("replaying").hidden = typeof front?.replays !== "string";
  box("replaying-text").textContent = `This is the test “${front?.replays}”, with its inputs.`;
});

button("leave-test").onclick = () => send({ type: "replay", test: null });
