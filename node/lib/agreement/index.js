"use strict";
// Lateral is like one build of node. This keeps from it what the node at hand does differently.

const { requireSameMatches } = require("./matching");
const { requireSameMath } = require("./math");
const { requireSameUnicode } = require("./unicode");

const givesReviversText = JSON.parse("0", (...args) => args.length > 2);

/**
 * @param {import("../engine").Engine} engine
 * @param {import("../capture/capture").Capture} capture
 * @returns {import("../graph/restrictions").Terms}
 * @throws {import("../graph/format").Obstacle}
 */
function requireAgreement(engine, capture) {
  requireSameMath(engine, capture);
  requireSameMatches(capture);
  if (givesReviversText) engine.restrict("limitRevivers");
  return { ...requireSameUnicode(engine, capture), changed: capture.changedKeys };
}

module.exports = { requireAgreement };
