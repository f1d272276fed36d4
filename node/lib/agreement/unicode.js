"use strict";
// Each build of node has its own version of Unicode. The tables that a call may use are compared
// with Lateral's, once, by running the same code in both.

const { runInNewContext } = require("node:vm");
const { Obstacle } = require("../graph/format");
const { propertiesOf } = require("../graph/patterns");

/** That of Lateral's tables for patterns and for the methods of strings. */
const UNICODE_VERSION = "17.0";
/** As in `graph/restrictions.js`. */
const BLOCK_BITS = 6;
/** What these letters map to is the same in every version. A template's text has its escapes still. */
const BEYOND_LATIN = /[^\0-\u017f]|\\u/;
/** The ways for a call to come by a character that is in none of its texts. */
const MAKERS = `fromCharCode fromCodePoint String.fromCharCode String.fromCodePoint decodeURI
  decodeURIComponent parse JSON.parse`.split(/\s+/);

/** What shows all that a method's tables say of a character. */
const PROBES = {
  normalize: {
    context: "`a\\u0345${character}\\u0334`",
    use: "text.normalize('NFD') + text.normalize('NFKC')",
  },
  toLowerCase: {
    context: "`${character}\\u03a3 a${character}\\u03a3 `",
    use: "text.toLowerCase()",
  },
  toUpperCase: { context: "character", use: "text.toUpperCase()" },
};

/**
 * A script that gives a hash for each block. It leaves out the large ranges that are all alike.
 * @param {{ context: string, use: string }} probe
 * @param {number[][]} ranges
 */
const hashesOf = ({ context, use }, ranges) => `(() => {
  // Reading a global of a new context is slow.
  const [{ imul }, { fromCodePoint }] = [Math, String];
  const hashes = new Int32Array(0x110000 >> ${BLOCK_BITS});
  for (const [start, end] of ${JSON.stringify(ranges)}) {
    for (let code = start, text = ""; code !== end; ) {
      const character = fromCodePoint(code++);
      text += ${context};
      if (code % ${1 << BLOCK_BITS} !== 0) continue;
      text = ${use};
      let hash = 0;
      for (let i = 0; i !== text.length; i++) hash = imul(hash, 16777619) ^ text.charCodeAt(i);
      hashes[(code - 1) >> ${BLOCK_BITS}] = hash;
      text = "";
    }
  }
  return hashes;
})()`;

const WITH_MAPPINGS = [
  [0, 0x3400],
  [0xa000, 0xac00],
  [0xf900, 0x17000],
  [0x1a000, 0x20000],
  [0x2f800, 0x2fc00],
];
const WITH_PROPERTIES = [
  [0, 0xd800],
  [0xf900, 0x40000],
  [0xe0000, 0xe0200],
];

const hasSameTables = () => process.versions.unicode === UNICODE_VERSION;

/** @returns {import("./index").Step[]} */
const stepsForText = () =>
  hasSameTables() ? [] : Object.keys(PROBES).map((method) => ["restrictions", "limitText", method]);

/** @type {Map<string, number[]>} */
const comparisons = new Map();

/**
 * @param {import("../engine").Engine} engine
 * @param {string} script
 */
function blocksThatDiffer(engine, script) {
  let blocks = comparisons.get(script);
  if (!blocks) {
    const theirs = runInNewContext(script);
    const ours = new Int32Array(engine.download(engine.evaluate(script)));
    comparisons.set(script, (blocks = [...ours.keys()].filter((it) => ours[it] !== theirs[it])));
  }
  return blocks;
}

/**
 * @param {import("../engine").Engine} engine
 * @param {string} property
 */
function requireSameProperty(engine, property) {
  const probe = { context: "character", use: `text.replace(/\\p{${property}}/gu, "")` };
  try {
    if (blocksThatDiffer(engine, hashesOf(probe, WITH_PROPERTIES)).length === 0) return;
  } catch {
    // One of the two does not know the property, or the text only looked like a pattern.
  }
  throw new Obstacle(`this node's \`\\p{${property}}\` is not the same as Lateral's`);
}

/**
 * Compares the methods of strings that the call names. Lateral gives the others only Latin text.
 * @param {import("../engine").Engine} engine
 * @param {import("../capture/capture").Capture} capture
 */
function compareMethods(engine, capture) {
  /** @type {Record<string, number[]>} */
  const blocks = {};
  for (const [method, probe] of Object.entries(PROBES)) {
    if (!capture.uses.mentions(method) && !capture.uses.mentions(`String.prototype.${method}`))
      continue;
    const mayMake = MAKERS.some((word) => capture.uses.mentions(word));
    if (mayMake || capture.uses.texts().some((text) => BEYOND_LATIN.test(text))) {
      blocks[method] = blocksThatDiffer(engine, hashesOf(probe, WITH_MAPPINGS));
    }
  }
  return blocks;
}

/**
 * @param {import("../engine").Engine} engine
 * @param {import("../capture/capture").Capture} capture
 * @returns {Omit<import("../graph/restrictions").Terms, "changed">}
 */
function requireSameUnicode(engine, capture) {
  const mayMatch = capture.uses.mayMatch();
  const allowsModifiers = process.versions.v8 >= "12.5";
  if (hasSameTables()) return { mayMatch, allowsModifiers, properties: [""], blocks: {} };
  const patterns = mayMatch ? capture.uses.patterns() : [];
  const ignoresCase = mayMatch && capture.uses.mayIgnoreCase();
  const properties = [...new Set(patterns.flatMap((it) => propertiesOf(it, ignoresCase)))];
  // A name that is put together as the call runs could be any.
  for (const name of properties) requireSameProperty(engine, name || "Assigned");
  return { mayMatch, allowsModifiers, properties, blocks: compareMethods(engine, capture) };
}

module.exports = { requireSameUnicode, stepsForText };
