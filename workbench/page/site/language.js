// The language server's colours, errors, completion and hover in the editor. It has a worker of its
// own, so that typing never waits for a circuit.

/** @import {CompletionContext} from "@codemirror/autocomplete" */
/** @import {DecorationSet} from "@codemirror/view" */
import { autocompletion } from "@codemirror/autocomplete";
import { lintGutter, linter } from "@codemirror/lint";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, hoverTooltip } from "@codemirror/view";
import { make, prose } from "../public/dom.js";
import { startWorker } from "./workers.js";

/**
 * @typedef {[from: number, to: number]} Range
 * @typedef {{range: Range, text: string}} Edit
 * @typedef {{range: Range, error: boolean, lines: string[], fix: Edit | null}} Fault
 * @typedef {{name: string, kind: string, signature: string, description: string, use: Edit | null}}
 *   Completion
 */

const TYPING_MS = 120;

/** @type {ReturnType<typeof startWorker> | null} */
let worker = null;
/** @type {((answer: any) => void)[]} */
const waiting = [];

/**
 * The answer is null if the worker fails.
 * @template T @param {object} command @returns {Promise<T | null>}
 */
function obey(command) {
  worker ??= startWorker((message) => {
    if (message.type === "answer") return waiting.shift()?.(message.answer);
    worker?.stop();
    worker = null;
    waiting.splice(0).forEach((resolve) => resolve(null));
  }, TYPING_MS);
  worker.order({ type: "obey", command });
  return new Promise((resolve) => waiting.push(resolve));
}

/** As the compiler reads it. @param {string} file @returns {Promise<string | null>} */
export const textOf = (file) => obey({ type: "read", file });

/** @type {import("@codemirror/state").StateEffectType<DecorationSet>} */
const recolour = StateEffect.define();
const colours = StateField.define({
  create: () => Decoration.none,
  update: (old, { effects, changes }) =>
    effects.find((it) => it.is(recolour))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** @param {Edit} edit */
const change = ({ range: [from, to], text }) => ({ from, to, insert: text });

/** @param {string} markdown */
function about(markdown) {
  const parts = markdown.split(/```\w*\n?/).flatMap((part, index) => {
    return index % 2
      ? [make("code", {}, part.trim())]
      : prose(part.replace(/(?<!\n)\n(?![\n-])/g, " "));
  });
  return make("div", { className: "about" }, ...parts);
}

/** @param {string} file @param {EditorView} view */
async function check(file, view) {
  const { doc } = view.state;
  /** @type {{colours: [Range, string][], faults: Fault[]} | null} */
  const found = await obey({ type: "ask", file, question: { about: "text" } });
  if (!found || view.state.doc !== doc) return [];
  const marks = found.colours.map(([range, kind]) =>
    Decoration.mark({ class: `tok-${kind}` }).range(...range),
  );
  view.dispatch({ effects: recolour.of(Decoration.set(marks, true)) });
  return found.faults.map(({ range: [from, to], error, lines, fix }) => {
    const mend = (/** @type {Edit} */ edit) => () =>
      view.state.doc === doc && view.dispatch({ changes: change(edit) });
    const actions = fix ? [{ name: `Write ${fix.text}`, apply: mend(fix) }] : [];
    const severity = error ? /** @type {const} */ ("error") : /** @type {const} */ ("warning");
    return { from, to, severity, message: lines.join("\n"), actions };
  });
}

/** @param {string} file @param {CompletionContext} context */
async function complete(file, context) {
  const word = context.matchBefore(/[\p{L}\p{N}_]+/u);
  if (!word && !context.explicit && !context.matchBefore(/\./)) return null;
  /** @type {Completion[] | null} */
  const found = await obey({
    type: "ask",
    file,
    question: { about: "completions", at: context.pos },
  });
  const options = (found ?? []).map(({ name, kind, signature, description, use }) => ({
    label: name,
    type: kind,
    detail: signature === name ? "" : signature,
    info: description ? () => about(description) : undefined,
    /** @param {EditorView} view @param {unknown} _ @param {number} from @param {number} to */
    apply(view, _, from, to) {
      const changes = view.state.changes([
        { from, to, insert: name },
        ...(use ? [change(use)] : []),
      ]);
      view.dispatch({ changes, selection: { anchor: changes.mapPos(to, 1) } });
    },
  }));
  return { from: word?.from ?? context.pos, options };
}

/** @param {string} file @param {number} at */
async function hover(file, at) {
  /** @type {Edit | null} */
  const found = await obey({ type: "ask", file, question: { about: "name", at } });
  return (
    found && {
      pos: found.range[0],
      end: found.range[1],
      create: () => ({ dom: about(found.text) }),
    }
  );
}

/** The editor's text must be that of `file`. @param {string} file */
export function language(file) {
  return [
    colours,
    lintGutter(),
    linter((view) => check(file, view), { delay: TYPING_MS }),
    autocompletion({ override: [(context) => complete(file, context)], icons: false }),
    hoverTooltip((_, at) => hover(file, at)),
  ];
}
