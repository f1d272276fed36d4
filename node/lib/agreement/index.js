"use strict";
// Lateral is like one build of node. This makes it like the node at hand, or keeps from it what
// that does differently.

const { SHARED_GLOBALS, changedKeysOfBuiltIns, ownersOf } = require("../capture/built-ins");
const { requireSameMatches } = require("./matching");
const { stepsForMath } = require("./math");
const { requireSameUnicode, stepsForText } = require("./unicode");

/** @typedef {Parameters<import("../engine").Engine["setUp"]>} Step */

/**
 * @param {import("../engine").Engine} engine
 * @param {import("../capture/capture").Capture} capture
 * @returns {{ terms: import("../graph/restrictions").Terms, setUp: Step[] }}
 * @throws {import("../graph/format").Obstacle}
 */
function requireAgreement(engine, capture) {
  requireSameMatches(capture);
  const setUp = [...stepsForMath(capture.uses), ...stepsForText()];
  for (const name of SHARED_GLOBALS.filter((it) => capture.builtInRoots.has(it))) {
    setUp.push(["likeness", "matchGlobal", name, ownersOf(name)]);
  }
  if (capture.hasHiddenView) setUp.push(["restrictions", "limitViews"]);
  return {
    terms: { ...requireSameUnicode(engine, capture), changed: changedKeysOfBuiltIns(capture) },
    setUp,
  };
}

module.exports = { requireAgreement };
