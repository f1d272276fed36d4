// Shows bytecode and WGSL. A listing may have many thousands of lines, and only those in view are drawn.

import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

/** In a shader, what comes before this is the runtime that every one has. */
const OWN_CODE = /^fn segment_0\(/m;

const NUMBER = { regex: /\d[\w.]*/, token: "number" };
const WORD = { regex: /\w+/ };

const RULES = {
  bytecode: [
    { regex: /"(?:[^"\\]|\\.)*"/, token: "string" },
    { regex: /;.*/, token: "comment" },
    { regex: /(?:function|loop at) .*/, token: "keyword", sol: true },
    { regex: / *\d+/, token: "comment", sol: true },
    { regex: /[A-Z]\w+/, token: "typeName" },
    NUMBER,
    WORD,
  ],
  wgsl: [
    { regex: /\/\/.*/, token: "comment" },
    {
      regex:
        /(?:@\w+|alias|break|case|const|continue|continuing|default|else|enable|fn|for|if|let|loop|return|struct|switch|var|while)\b/,
      token: "keyword",
    },
    { regex: /(?:[fiu](?:32|64)|array|atomic|bool|ptr|vec[234])\b/, token: "typeName" },
    NUMBER,
    WORD,
  ],
};

/** @type {(language: keyof typeof RULES, text: string) => EditorView} */
export const viewerOf = (language, text) =>
  new EditorView({
    doc: text,
    scrollTo: EditorView.scrollIntoView(Math.max(text.search(OWN_CODE), 0), { y: "start" }),
    extensions: [
      EditorState.readOnly.of(true),
      EditorView.contentAttributes.of({ "aria-label": `The ${language}`, inputmode: "none" }),
      StreamLanguage.define(simpleMode({ start: RULES[language] })),
      syntaxHighlighting(classHighlighter),
      keymap.of(searchKeymap),
    ],
  });
