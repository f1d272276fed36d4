// The scripts that can be opened: the gallery's, the user's own, and those that links have brought.
// Each keeps its own edits, so opening one never loses another.

import { GALLERY } from "./gallery.js";
import { store, stored, storedUnder } from "./storage.js";

/**
 * @typedef {{ file: string, text: string, args: string }} Script
 *
 * @typedef {object} Entry
 * @property {string} id
 * @property {string} title
 * @property {string} summary
 * @property {Script} original
 * @property {"example" | "own" | "shared"} kind
 */

const SHARED = "shared:";

const STARTER = `// Write or paste any JavaScript. Lateral finds the loops whose iterations are
// independent, and runs those on the GPU. The results are the same as node's.
const { show } = require("./picture.js");

const side = 512;
const pixels = new Uint8Array(3 * side * side);
for (let y = 0; y < side; y++) {
  for (let x = 0; x < side; x++) {
    const at = 3 * (y * side + x);
    pixels[at] = x / 2;
    pixels[at + 1] = (x ^ y) / 2;
    pixels[at + 2] = 255 - y / 2;
  }
}

show("picture.png", side, side, pixels);
console.log({ side, sum: pixels.reduce((a, b) => a + b) });
`;

/** @type {Entry[]} */
const FIXED = [
  ...GALLERY.map(({ file, title, summary, args }) => {
    const original = { file, text: EXAMPLE_TEXTS[file], args };
    return { id: file, title, summary, original, kind: /** @type {const} */ ("example") };
  }),
  {
    id: "script.js",
    title: "Your script",
    summary: "Write or paste one",
    original: { file: "script.js", text: STARTER, args: "" },
    kind: "own",
  },
];

/** @returns {Entry[]} */
export function entries() {
  /** @type {Entry[]} */
  const shared = storedUnder(SHARED).map(({ key: id, value: original }) => {
    return { id, title: "From a link", summary: original.file, original, kind: "shared" };
  });
  return [...FIXED, ...shared];
}

/** @type {(a: Script, b: Script) => boolean} */
const areSame = (a, b) => a.text === b.text && a.args === b.args;

/** @type {(entry: Entry) => Script} */
export const draftOf = (entry) => stored(`draft:${entry.id}`) ?? entry.original;

/**
 * An unedited example is not saved, so that it follows new releases.
 * @type {(entry: Entry, script: Script) => boolean} whether it was saved
 */
export const saveDraft = (entry, script) =>
  store(`draft:${entry.id}`, areSame(script, entry.original) ? undefined : script);

/** @type {(script: Script) => string} the id of its entry */
export function addShared(script) {
  const known = entries().find((it) => it.kind === "shared" && areSame(draftOf(it), script));
  const id = known?.id ?? SHARED + Date.now();
  if (!known) store(id, script);
  return id;
}

/** @param {Entry} entry */
export function removeShared({ id }) {
  store(id, undefined);
  store(`draft:${id}`, undefined);
}
