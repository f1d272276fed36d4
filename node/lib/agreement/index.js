"use strict";
// Lateral is like one build of node. This keeps from it what the node at hand does differently.

const { requireSameMath } = require("./math");
const { requireSameUnicode } = require("./unicode");

const REFLECTION = ["Names", "Symbols", "Descriptor", "Descriptors"]
  .map((what) => `getOwnProperty${what}`)
  .concat("ownKeys")
  .flatMap((name) => [name, `Object.${name}`, `Reflect.${name}`]);

const givesReviversText = JSON.parse("0", (...args) => args.length > 2);

/**
 * @param {import("../engine").Engine} engine
 * @param {import("../capture/capture").Capture} capture
 * @throws {import("../graph/format").Obstacle}
 */
function requireAgreement(engine, capture) {
  requireSameMath(engine, capture);
  requireSameUnicode(engine, capture);
  if (REFLECTION.some((word) => capture.mentions(word))) engine.restrict("limitReflection");
  if (givesReviversText && (capture.mentions("parse") || capture.mentions("JSON.parse"))) {
    engine.restrict("limitRevivers");
  }
}

module.exports = { requireAgreement };
