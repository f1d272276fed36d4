"use strict";
// Finds the functions that surely change no object that existed before the call. If a call reaches
// only those, nothing that went to Lateral has to be read back and compared.

const { isTarget, memberName } = require("./syntax");

/** @typedef {import("./syntax").Node} Node */

const HARMLESS_GLOBALS =
  /^(Math|Number|String|Boolean|BigInt|NaN|Infinity|is\w+|parse\w+|\w*Error)$/;
const ARRAY_MAKERS = /^\w*Array$/;

/**
 * @param {import("./syntax").Parsed} parsed
 * @param {string[]} globals the free names that stand for built-ins
 * @param {(callee: Node) => boolean} isHarmless says so of other calls of methods
 */
function mayWrite({ nodes, scopes, free }, globals, isHarmless = () => false) {
  const globalUses = free.filter((use) => globals.includes(use.identifier.name));
  /** @type {Set<Node>} */
  const builtIns = new Set(globalUses.map((use) => use.identifier));

  /** @param {Node} value */
  const isNew = (value) =>
    /^(Array|Object)Expression$/.test(value?.type) ||
    (value?.type === "NewExpression" &&
      builtIns.has(value.callee) &&
      ARRAY_MAKERS.test(value.callee.name) &&
      value.arguments.every(isNotBuffer));
  /** @type {Set<Node>} */
  const fresh = new Set(
    scopes.scopes
      .flatMap((scope) => scope.variables)
      .filter(({ defs, references }) => {
        const declarator = /** @type {Node} */ (defs[0]?.node);
        const isSetOnce = references.filter((use) => use.isWrite()).length === 1;
        const isPlain = defs.length === 1 && declarator.id?.type === "Identifier";
        return isSetOnce && isPlain && isNew(declarator.init);
      })
      .flatMap((variable) => variable.references.map((use) => use.identifier)),
  );

  return nodes.some((node) => {
    if (builtIns.has(node)) {
      const isMaker = ARRAY_MAKERS.test(node.name) && node.parent.callee === node;
      return !isMaker && !HARMLESS_GLOBALS.test(node.name);
    }
    if (node.type !== "MemberExpression") return false;
    if (isTarget(node)) return !fresh.has(node.object);
    const used = node.parent.type === "ChainExpression" ? node.parent : node;
    if (used.parent.callee !== used && used.parent.tag !== used) {
      return memberName(node) === "constructor";
    }
    const isPush = fresh.has(node.object) && memberName(node) === "push";
    return !isPush && !builtIns.has(node.object) && !isHarmless(node);
  });
}

/**
 * A typed array that is made from a buffer shares its bytes.
 * @param {Node} argument
 */
const isNotBuffer = (argument) =>
  /^(Literal|BinaryExpression|ArrayExpression)$/.test(argument.type);

module.exports = { mayWrite };
