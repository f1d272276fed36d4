"use strict";
// Lateral matches patterns as the specification says. This finds the few for which V8 does not.

const { Obstacle } = require("../graph/format");
const { hasNegatedSet, maySplitPairs } = require("../graph/patterns");

const PAIR = "\u{10000}";

/** @type {(pattern: string, flags: string) => boolean} */
function departs(pattern, flags) {
  if (hasNegatedSet(pattern, flags) && new RegExp("(?:[^a]b)+", "v").test("ab")) return true;
  if (!maySplitPairs(pattern, flags)) return false;
  return new RegExp(`(?<!^)(?!$)(?:${pattern})`, flags.replace("y", "")).test(PAIR);
}

/** @param {import("../capture/capture").Capture} capture */
function requireSameMatches(capture) {
  for (const { pattern, flags } of capture.uses.regExps) {
    if (departs(pattern, flags)) {
      throw new Obstacle(`V8 does not match \`/${pattern}/${flags}\` as the specification says`);
    }
  }
}

module.exports = { requireSameMatches };
