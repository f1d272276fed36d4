"use strict";
// Lateral is like one build of node. This makes it like the node at hand, or keeps from it what
// that does differently.

const { SHARED_GLOBALS, ownersOf } = require("../capture/built-ins");
const { requireSameMatches } = require("./matching");
const { stepsForMath } = require("./math");
const { requireSameUnicode, stepsForText } = require("./unicode");

/** @typedef {Parameters<import("../engine").Engine["setUp"]>} Step */

/**
 * @param {import("../engine").Engine} engine
 * @param {import("../capture/capture").Capture} capture
 * @param {import("../graph/restrictions").ChangedKey[]} changed
 * @returns {{ terms: import("../graph/restrictions").Terms, setUp: Step[] }}
 * @throws {import("../graph/format").Obstacle}
 */
function requireAgreement(engine, capture, changed) {
  requireSameMatches(capture);
  const setUp = [...stepsForMath(capture.uses), ...stepsForText()];
  for (const name of SHARED_GLOBALS.filter((it) => capture.builtInRoots.has(it))) {
    setUp.push(["likeness", "matchGlobal", name, ownersOf(name)]);
  }
  if (capture.hasHiddenView) setUp.push(["restrictions", "limitViews"]);
  return {
    terms: { ...requireSameUnicode(engine, capture), changed },
    setUp,
  };
}

module.exports = { requireAgreement };
