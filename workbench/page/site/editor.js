// The playground's editor, with a tab for each of the circuit's files. Each change is kept at once.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { indentUnit } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { make } from "../public/dom.js";
import { language, textOf } from "./language.js";
import { encoded, listeners, read, write } from "./store.js";

const TEXT = /\.(relay|board|asm|hex|hack|ihe?x|logisim|aag|blif|s?v|vh|dig|json|net)$/i;

const tabs = make("nav", { ariaLabel: "Files" });
export const pane = make("section", { id: "editor" }, tabs);
const view = new EditorView({ parent: pane });
/** Of the files that are not shown, with what can be undone. @type {Map<string, EditorState>} */
const states = new Map();
/** @type {string[]} */
let paths = [];
let shown = "";

/** @param {string} path */
export const canEdit = (path) => TEXT.test(path) && read(path) !== null;

/** @param {string} path */
async function stateOf(path) {
  const text = canEdit(path) ? await textOf(path) : null;
  const lineEnd = text?.includes("\r\n") ? "\r\n" : "\n";
  const keep = () => write(path, encoded(view.state.doc.sliceString(0, undefined, lineEnd)), view);
  return EditorState.create({
    doc: text ?? "",
    extensions: [
      lineNumbers(),
      highlightActiveLine(),
      history(),
      /\.board$/i.test(path) ? [] : EditorView.lineWrapping,
      indentUnit.of("    "),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
      EditorView.theme({}, { dark: true }),
      EditorView.contentAttributes.of({ "aria-label": path }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && keep()),
      EditorState.readOnly.of(text === null),
      text === null ? placeholder("This file cannot be edited here.") : [],
      EditorState.languageData.of(() => [
        { commentTokens: { line: /\.asm$/i.test(path) ? ";" : "//" } },
      ]),
      text !== null && /\.(relay|board)$/i.test(path) ? language(path) : [],
    ],
  });
}

/** @param {string} path @param {number} [line] */
export async function open(path, line) {
  if (path !== shown) {
    const state = states.get(path) ?? (await stateOf(path));
    if (shown) states.set(shown, view.state);
    shown = path;
    view.setState(state);
    showTabs(paths);
  }
  if (!line) return;
  const { from, to } = view.state.doc.line(Math.min(line, view.state.doc.lines));
  view.dispatch({
    selection: { anchor: from, head: to },
    effects: EditorView.scrollIntoView(from, { y: "center" }),
  });
  view.focus();
}

/** @param {string[]} all */
export function showTabs(all) {
  paths = all;
  const buttons = [...new Set([...paths.filter(canEdit), shown].filter(Boolean))].map((path) => {
    const properties = {
      title: path,
      ariaCurrent: String(path === shown),
      onclick: () => open(path),
    };
    return make("button", properties, path.split("/").at(-1) ?? path);
  });
  tabs.replaceChildren(...buttons);
}

// Another tab, or an import, has changed a file.
listeners.add(async (path, writer) => {
  if (writer === view) return;
  states.delete(path);
  // The worker that reads it has to hear of the change first.
  await Promise.resolve();
  const state = path === shown ? await stateOf(path) : null;
  if (state && path === shown) view.setState(state);
});
