// The pane that sets Lateral's runs beside those of the browser's own engine.

import { byId, element } from "../dom.js";
import { counted, duration } from "../wording.js";

/**
 * @typedef {Outcome & { stdout: string, stderr: string }} Recorded with the start of what it printed
 * @typedef {{ cold: Recorded, warm: Recorded }} Side
 */

const METHOD = `Cold is a new worker's first run, with Lateral's start. Warm is its second, once
  pipelines have compiled. The browser may have had shaders in its cache.`;

const CAUSES = `Clocks and Math.random differ between any two runs. The last bits of Math.pow,
  Math.sin and their kin differ between engines, and Lateral gives node's.`;

/** @type {(ours: Recorded, theirs: Recorded) => string | undefined} */
function difference(ours, theirs) {
  if (ours.status !== theirs.status)
    return `The exit statuses are ${ours.status} and ${theirs.status}.`;
  if (ours.checksums.text !== theirs.checksums.text) {
    const [a, b] = [ours, theirs].map(({ stdout }) => stdout.split("\n"));
    const line = a.findIndex((text, i) => text !== b[i]);
    if (line < 0) return "The text differs past the part that the page keeps.";
    const quote = (text = "") => text.slice(0, 200);
    return `Line ${line + 1}\nLateral: ${quote(a[line])}\nBrowser: ${quote(b[line])}`;
  }
  if (ours.checksums.pictures !== theirs.checksums.pictures) return "The pictures differ.";
  return ours.checksums.files === theirs.checksums.files ? undefined : "The written files differ.";
}

/** @type {(ours: number, theirs: number) => string} */
function ratio(ours, theirs) {
  const factor = Math.max(ours, theirs) / Math.max(Math.min(ours, theirs), 0.1);
  if (factor < 1.05) return "About the same";
  return `Lateral is ${factor.toFixed(factor < 10 ? 1 : 0)}× ${ours < theirs ? "faster" : "slower"}`;
}

/** @type {(title: string, ours: number, theirs: number) => HTMLElement} */
function race(title, ours, theirs) {
  /** @type {(name: string, milliseconds: number) => HTMLElement[]} */
  function row(name, milliseconds) {
    const bar = element("div", { className: `meter ${name.toLowerCase()}` });
    bar.style.setProperty("--share", `${milliseconds / Math.max(ours, theirs)}`);
    const figure = element("span", { className: "figure" }, duration(milliseconds));
    return [element("span", {}, name), bar, figure];
  }
  const heading = element("h2", {}, title, element("span", {}, ratio(ours, theirs)));
  return element("section", {}, heading, ...row("Lateral", ours), ...row("Browser", theirs));
}

/** @param {Outcome} outcome */
function whereItRan({ report }) {
  const count = report?.loops.filter((loop) => loop.iterations.gpu > 0).length ?? 0;
  if (count === 0) return "No loop ran on a GPU, so each engine had one CPU thread.";
  return `${counted(count, "loop")} ran on the GPU in the warm run.`;
}

/** @type {(isGood: boolean, text: string) => HTMLElement} */
const verdict = (isGood, text) =>
  element("p", { className: `verdict ${isGood ? "icon-good" : "icon-warning"}` }, text);

/** @type {(headline: string, detail: string) => void} */
export function showNoComparison(headline, detail) {
  byId("comparison").replaceChildren(verdict(false, headline), element("pre", {}, detail));
}

/** @type {(lateral: Side, browser: Side) => string} its verdict */
export function showComparison(lateral, browser) {
  // The browser's second run may see globals that its first has left, so both go by the first.
  const differs = difference(lateral.cold, browser.cold) ?? difference(lateral.warm, browser.cold);
  const headline = differs ? "The outputs differ." : "The outputs are equal.";
  byId("comparison").replaceChildren(
    verdict(!differs, headline),
    ...(differs ? [element("pre", {}, differs), element("p", {}, CAUSES)] : []),
    element(
      "div",
      { className: "races" },
      race("Cold", lateral.cold.milliseconds, browser.cold.milliseconds),
      race("Warm", lateral.warm.milliseconds, browser.warm.milliseconds),
    ),
    element("p", {}, `${whereItRan(lateral.warm)} ${METHOD}`),
  );
  return headline;
}
