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

/** @param {string} listing the engine's, of which this shows one shader at a time */
export function showShaders(listing) {
  const [, ...parts] = listing.split(HEADING);
  const starts = [...parts.keys()].filter((i) => i % 2 === 0 && parts[i].startsWith("WGSL"));
  const options = starts.map((i) => new Option(parts[i], `${i + 1}`));
  const choice = document.createElement("select");
  choice.ariaLabel = "Shader";
  choice.append(...options);
  choice.onchange = () => showCode("wgsl", parts[Number(choice.value)].trim());
  byId("wgsl").replaceChildren(...(options.length > 0 ? [choice] : []));
  showCode("wgsl", options.length > 0 ? parts[starts[0] + 1].trim() : "");
}
