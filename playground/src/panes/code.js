// The panes for the bytecode and the generated WGSL.

import { byId } from "../dom.js";
import { viewerOf } from "../editor/viewer.js";

const HEADING = /^((?:WGSL|typed form|native form) of .*):\n/m;

/** @type {Partial<Record<"bytecode" | "wgsl", import("@codemirror/view").EditorView>>} */
const viewers = {};

/** @type {(language: "bytecode" | "wgsl", text: string) => void} */
export function showCode(language, text) {
  viewers[language]?.destroy();
  viewers[language] = text ? viewerOf(language, text) : undefined;
  if (viewers[language]) byId(language).append(viewers[language].dom);
}

/** @param {string} wgsl the engine does not indent what it generates */
function indented(wgsl) {
  let depth = 0;
  return wgsl.trim().replace(/^ *(.+)/gm, (_, line) => {
    const indent = "  ".repeat(Math.max(depth - Number(line.startsWith("}")), 0));
    depth += line.split("{").length - line.split("}").length;
    return indent + line;
  });
}

/** @param {string} listing the engine's, of which this shows one shader at a time */
export function showShaders(listing) {
  const [, ...parts] = listing.split(HEADING);
  const starts = [...parts.keys()].filter((i) => i % 2 === 0 && parts[i].startsWith("WGSL"));
  const options = starts.map((i) => new Option(parts[i], `${i + 1}`));
  const choice = document.createElement("select");
  choice.ariaLabel = "Shader";
  choice.append(...options);
  choice.onchange = () => showCode("wgsl", indented(parts[Number(choice.value)]));
  byId("wgsl").replaceChildren(...(options.length > 0 ? [choice] : []));
  showCode("wgsl", options.length > 0 ? indented(parts[starts[0] + 1]) : "");
}
