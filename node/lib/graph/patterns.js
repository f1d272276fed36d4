"use strict";
// What in a regular expression depends on the version of its engine.

const PROPERTIES = /\\[pP]\{[\w=]*/g;
const BEYOND_ASCII = /[^\0-\x7f]|\\[ux]/;
const MODIFIERS = /\(\?[ims-]+:/;
const NEGATIVE_ASSERTION = /\\B|\(\?<?!/;

/**
 * The Unicode properties whose tables the pattern uses. One whose name is cut off gives "".
 * @param {string} pattern
 * @param {boolean} ignoresCase
 */
function propertiesOf(pattern, ignoresCase) {
  const names = [];
  const found = pattern.match(PROPERTIES) ?? [];
  for (let i = 0; i !== found.length; i++) names[i] = found[i].slice("\\p{".length);
  if (ignoresCase && BEYOND_ASCII.test(pattern)) names[names.length] = "Changes_When_Casemapped";
  return names;
}

/** @param {string} pattern */
const hasModifiers = (pattern) => MODIFIERS.test(pattern);

/**
 * V8 also tries such a pattern between the halves of a pair, where only this kind can tell.
 * @type {(pattern: string, flags: string) => boolean}
 */
const maySplitPairs = (pattern, flags) => /[uv]/.test(flags) && NEGATIVE_ASSERTION.test(pattern);

/**
 * In node 20 such a class loses its `^` inside a repeat.
 * @type {(pattern: string, flags: string) => boolean}
 */
const hasNegatedSet = (pattern, flags) => flags.includes("v") && pattern.includes("[^");

module.exports = { hasModifiers, hasNegatedSet, maySplitPairs, propertiesOf };
