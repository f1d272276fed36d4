// Shows a run's hot loops and its error in the editor. The marks follow edits until the next run.

import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, WidgetType, gutter } from "@codemirror/view";
import { element } from "../dom.js";
import { PLACE_NAMES } from "../hot-loops.js";
import { duration } from "../wording.js";

/**
 * @typedef {import("../hot-loops.js").HotLoop} HotLoop
 * @typedef {import("@codemirror/state").Text} Text
 * @typedef {{ loops?: HotLoop[], error?: { line: number, column: number, message: string } }} Marks
 */

class Chip extends GutterMarker {
  /** @param {HotLoop} loop */
  constructor(loop) {
    super();
    this.loop = loop;
  }

  toDOM() {
    const { place, milliseconds, why } = this.loop;
    const name = element("b", {}, PLACE_NAMES[place]);
    const properties = { className: `chip ${place}`, title: why };
    return element("span", properties, name, ` ${duration(milliseconds)}`);
  }
}

class Note extends WidgetType {
  /**
   * @param {"blocked" | "error"} kind
   * @param {string} text
   */
  constructor(kind, text) {
    super();
    this.kind = kind;
    this.text = text;
  }

  toDOM() {
    return element("div", { className: `line-note ${this.kind}` }, this.text);
  }
}

/** @type {(doc: Text, number: number) => import("@codemirror/state").Line} */
export const lineAt = (doc, number) => doc.line(Math.min(Math.max(number, 1), doc.lines));

/** @type {(doc: Text, marks: Marks) => { chips: RangeSet<Chip>, notes: RangeSet<Decoration> }} */
function layOut(doc, { loops = [], error }) {
  /** @type {(line: number, note: Note) => import("@codemirror/state").Range<Decoration>} */
  const under = (line, widget) =>
    Decoration.widget({ widget, block: true, side: 1 }).range(lineAt(doc, line).to);

  // Of the loops that start on one line, the first has taken the longest.
  const firsts = loops.filter(
    (loop) => loop === loops.find((it) => it.report.line === loop.report.line),
  );
  const chips = firsts.map((loop) => new Chip(loop).range(lineAt(doc, loop.report.line).from));
  const blocked = firsts.filter((loop) => loop.place === "blocked" && loop.why);
  const notes = blocked.map((loop) => under(loop.report.line, new Note("blocked", loop.why)));
  if (error) {
    const line = lineAt(doc, error.line);
    const from = Math.min(line.from + error.column - 1, line.to);
    const length = /^(?:[\w$]+|.?)/.exec(line.text.slice(from - line.from))?.[0].length ?? 0;
    notes.push(Decoration.line({ class: "error-line" }).range(line.from));
    notes.push(under(error.line, new Note("error", error.message)));
    if (length > 0)
      notes.push(Decoration.mark({ class: "error-place" }).range(from, from + length));
  }
  return { chips: RangeSet.of(chips, true), notes: Decoration.set(notes, true) };
}

/** @type {import("@codemirror/state").StateEffectType<Marks>} */
export const setMarks = StateEffect.define();

const field = StateField.define({
  create: (state) => layOut(state.doc, {}),
  update({ chips, notes }, { effects, changes, newDoc }) {
    const replacement = effects.find((effect) => effect.is(setMarks));
    if (replacement) return layOut(newDoc, replacement.value);
    return { chips: chips.map(changes), notes: notes.map(changes) };
  },
});

/** @param {() => void} onChipClick */
export const marks = (onChipClick) => [
  field,
  EditorView.decorations.from(field, (value) => value.notes),
  gutter({
    class: "loop-gutter",
    markers: (view) => view.state.field(field).chips,
    domEventHandlers: {
      click(view, line, { target }) {
        if (/** @type {Element} */ (target).closest(".chip")) onChipClick();
        return false;
      },
    },
  }),
];
