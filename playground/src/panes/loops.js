// The pane that ranks the hot loops, as `--explain` does.

import { byId, element } from "../dom.js";
import { PLACE_NAMES } from "../hot-loops.js";
import { counted, duration } from "../wording.js";

/** @param {LoopReport} loop */
function describeRun({ iterations: { gpu, cpu, serial }, launches, tier }) {
  const places = Object.entries({ "on the GPU": gpu, "on CPU lanes": cpu, "in order": serial });
  const facts = places
    .filter(([, n]) => n > 0)
    .map(([at, n]) => `${counted(n, "iteration")} ${at}`);
  if (launches > 0) facts.push(counted(launches, "launch", "launches"));
  return [...facts, tier === "compiled" ? "compiled" : "interpreted"].join(" · ");
}

/** @type {(how: string, places: SourcePlace[]) => HTMLElement[]} */
const quote = (how, places) =>
  places.map(({ file, line, text }, depth) => {
    const where = `${depth === 0 ? how : "called from"} ${file.slice(1)}:${line} `;
    return element("p", {}, where, element("code", {}, text));
  });

/** @param {NonNullable<LoopReport["blocker"]>} blocker */
function explain({ subject, writes, places, advice }) {
  const isOnePlace = JSON.stringify(writes) === JSON.stringify(places);
  return [
    ...(subject ? [element("p", {}, `They meet at ${subject}.`)] : []),
    ...quote("Written at", writes),
    ...quote(writes.length > 0 ? "Read at" : "At", isOnePlace ? [] : places),
    element("p", { className: "advice" }, advice),
  ];
}

/**
 * @param {import("../hot-loops.js").HotLoop[]} loops
 * @param {Job} job
 * @param {(line: number) => void} goTo
 */
export function showLoops(loops, { path, text }, goTo) {
  const lines = text.split("\n");
  const items = loops.map(({ place, share, milliseconds, why, report }) => {
    const { file, line, blocker } = report;
    const isInScript = file === path;
    const link = element(
      "button",
      { className: "loop-place", disabled: !isInScript, onclick: () => goTo(line) },
      isInScript ? `Line ${line}` : `${file.slice(1)}:${line}`,
      element("code", {}, isInScript ? (lines[line - 1] ?? "").trim() : ""),
    );
    const bar = element("div", { className: `meter ${place}` });
    bar.style.setProperty("--share", `${share}`);
    return element(
      "li",
      {},
      element("span", { className: `chip ${place}` }, element("b", {}, PLACE_NAMES[place])),
      link,
      element(
        "span",
        { className: "figure" },
        `${duration(milliseconds)} · ${Math.round(100 * share)}%`,
      ),
      bar,
      element("p", {}, describeRun(report)),
      ...(why ? [element("p", {}, why)] : []),
      ...(blocker && place === "blocked" ? explain(blocker) : []),
    );
  });
  const none = element("p", { className: "empty" }, "No loop ran for long enough to rank.");
  byId("loops").replaceChildren(items.length > 0 ? element("ol", {}, ...items) : none);
}
