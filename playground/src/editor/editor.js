// The script's editor. Tab is left to the browser, so that the keyboard can get out.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { lineAt, marks, setMarks } from "./marks.js";

export class Editor {
  #view;
  #extensions;

  /**
   * @param {HTMLElement} parent
   * @param {{ onChange: () => void, onChipClick: () => void }} listeners
   */
  constructor(parent, { onChange, onChipClick }) {
    this.#view = new EditorView({ parent });
    this.#extensions = [
      marks(onChipClick),
      lineNumbers(),
      history(),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      highlightActiveLine(),
      highlightSelectionMatches(),
      javascript(),
      syntaxHighlighting(classHighlighter),
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...searchKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "The script" }),
      EditorView.updateListener.of((update) => update.docChanged && onChange()),
    ];
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  /** @param {string} text another script, with a history of its own */
  open(text) {
    this.#view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  /** @param {string} text it can be undone */
  replace(text) {
    const changes = { from: 0, to: this.#view.state.doc.length, insert: text };
    this.#view.dispatch({ changes, effects: setMarks.of({}) });
  }

  /** @param {import("./marks.js").Marks} marks */
  mark(marks) {
    this.#view.dispatch({ effects: setMarks.of(marks) });
    if (marks.error) this.#reveal(marks.error.line, "nearest");
    else if (marks.loops?.length && !this.#view.hasFocus)
      this.#scrollTo(marks.loops[0].report.line);
  }

  /** @param {number} line if it is out of view, the editor scrolls to it, but the page does not */
  #scrollTo(line) {
    const { scrollDOM } = this.#view;
    const { top } = this.#view.lineBlockAt(lineAt(this.#view.state.doc, line).from);
    const isInView =
      top > scrollDOM.scrollTop && top < scrollDOM.scrollTop + scrollDOM.clientHeight - 40;
    if (!isInView) scrollDOM.scrollTo({ top: top - scrollDOM.clientHeight / 2 });
  }

  /** @param {number} line */
  goTo(line) {
    this.#view.dispatch({ selection: { anchor: this.#reveal(line, "center") } });
    this.#view.focus();
  }

  /** @type {(line: number, y: "nearest" | "center") => number} where the line starts */
  #reveal(line, y) {
    const { from } = lineAt(this.#view.state.doc, line);
    this.#view.dispatch({ effects: EditorView.scrollIntoView(from, { y, yMargin: 48 }) });
    return from;
  }
}
