"use strict";
// Each build of node has its own version of Unicode. The tables that a call may use are compared
// with Lateral's, once, by running the same code in both.

const { runInNewContext } = require("node:vm");
const { Obstacle } = require("../graph/format");

/** As in `graph/restrictions.js`. */
const BLOCK_BITS = 6;
const PROPERTY = /\\[pP]\{([\w=]*)/g;
const BEYOND_ASCII = /[^\0-\x7f]|\\[ux]/;
/** What these letters map to is the same in every version. A template's text has its escapes still. */
const BEYOND_LATIN = /[^\0-\u017f]|\\u/;
/** The ways for a call to come by a character that is in none of its texts. */
const MAKERS = `fromCharCode fromCodePoint String.fromCharCode String.fromCodePoint decodeURI
  decodeURIComponent parse JSON.parse`.split(/\s+/);
const MODIFIERS = /\(\?[ims-]+:/;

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
    const ours = new Int32Array(engine.download(engine.evaluate("lateral-js", script)));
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
 * @param {import("../engine").Engine} engine
 * @param {import("../capture/capture").Capture} capture
 */
function requireSameUnicode(engine, capture) {
  for (const [method, probe] of Object.entries(PROBES)) {
    if (!capture.mentions(method) && !capture.mentions(`String.prototype.${method}`)) continue;
    const mayMake = MAKERS.some((word) => capture.mentions(word));
    if (!mayMake && !capture.texts().some((text) => BEYOND_LATIN.test(text))) break;
    const blocks = blocksThatDiffer(engine, hashesOf(probe, WITH_MAPPINGS));
    if (blocks.length > 0) engine.restrict("limitText", method, blocks);
  }
  if (!capture.mayMatch()) return;
  const patterns = capture.patterns();
  for (const pattern of patterns) {
    // A name that is put together as the call runs could be any.
    for (const [, name] of pattern.matchAll(PROPERTY))
      requireSameProperty(engine, name || "Assigned");
    if (MODIFIERS.test(pattern) && process.versions.v8 < "12.5") {
      throw new Obstacle("a pattern with modifiers, which this node does not have");
    }
  }
  if (capture.mayIgnoreCase() && patterns.some((it) => BEYOND_ASCII.test(it))) {
    requireSameProperty(engine, "Changes_When_Casemapped");
  }
}

module.exports = { requireSameUnicode };
