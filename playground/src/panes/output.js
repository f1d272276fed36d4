// The pane for what a script prints, and for the files that it writes.

import { byId, element } from "../dom.js";
import { counted } from "../wording.js";

const MAX_FILES = 20;

const pane = byId("output");
/** @type {Printed[]} */
let pending = [];
/** @type {HTMLElement | undefined} */
let flood;

/** @param {Printed[]} pieces neighbours of one kind share a span */
function spansOf(pieces) {
  /** @type {Printed[]} */
  const runs = [];
  for (const { isError, text } of pieces) {
    const last = runs.at(-1);
    if (last?.isError === isError) last.text += text;
    else runs.push({ isError, text });
  }
  return runs.map(({ isError, text }) =>
    element("span", { className: isError ? "stderr" : "" }, text),
  );
}

/** @param {() => void} change the pane stays at its end unless the user has scrolled up */
function following(change) {
  const wasAtEnd = pane.scrollHeight - pane.scrollTop - pane.clientHeight < 24;
  change();
  if (wasAtEnd) pane.scrollTop = pane.scrollHeight;
}

export function flushOutput() {
  if (pending.length > 0) following(() => pane.append(...spansOf(pending.splice(0))));
}

/** @param {Printed} printed */
export function print(printed) {
  if (pending.push(printed) === 1) requestAnimationFrame(flushOutput);
}

/** @type {(skipped: number, tail: Printed[]) => void} The latest tail replaces the one before. */
export function showFlood(skipped, tail) {
  flushOutput();
  const note = element(
    "p",
    { className: "note" },
    `${counted(skipped, "byte")} of output left out`,
  );
  following(() => {
    flood ??= pane.appendChild(element("span", {}));
    flood.replaceChildren(...(skipped > 0 ? [note] : []), ...spansOf(tail));
  });
}

/** @param {Outcome["written"]} files */
export function offerFiles(files) {
  flushOutput();
  const notes = [...files].slice(0, MAX_FILES).map(([path, bytes]) => {
    // With this type a browser saves the file, and never opens it as a page of this site.
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    const link = element("a", { href, download: path.split("/").at(-1) }, path.slice(1));
    return element(
      "p",
      { className: "note" },
      "Wrote ",
      link,
      `, ${counted(bytes.length, "byte")}`,
    );
  });
  if (files.size > MAX_FILES) {
    const rest = counted(files.size - MAX_FILES, "more file");
    notes.push(element("p", { className: "note" }, `${rest} left out`));
  }
  following(() => pane.append(...notes));
}

export function clearOutput() {
  for (const link of pane.querySelectorAll("a")) URL.revokeObjectURL(link.href);
  pane.replaceChildren();
  pending = [];
  flood = undefined;
}
