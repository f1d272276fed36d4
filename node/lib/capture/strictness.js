"use strict";
// Moved code always runs as strict code. What only sloppy code may do then throws, and a call that
// throws runs again in V8. This finds the few things that differ without an error.

const { moduleScopes } = require("./closures");
const { isTarget, memberName, memberOf } = require("./syntax");

/** @typedef {import("./syntax").Node} Node */
/** @typedef {"strict" | "sloppy" | "unknown"} Mode */

const marksSloppyFunctions = Object.hasOwn(new Function(), "caller");

/**
 * Nothing tells whether an arrow or a method of a script is strict.
 * @param {Function} fn
 * @param {import("./syntax").Parsed} parsed
 * @param {import("./closures").Variables[]} scopes
 * @returns {Mode}
 */
function modeOf(fn, { root, isMethod }, scopes) {
  if (root.type === "ClassExpression" || scopes.some((it) => moduleScopes.has(it))) return "strict";
  const isPlain = root.type === "FunctionExpression" && !isMethod && !root.generator;
  if (!isPlain || !marksSloppyFunctions) return "unknown";
  return Object.getOwnPropertyDescriptor(fn, "caller")?.configurable === false
    ? "sloppy"
    : "strict";
}

/** @type {(node: Node) => boolean} Whether the text itself makes it strict. */
const isInStrictText = (node) =>
  node !== undefined &&
  (node.type === "ClassBody" ||
    node.body?.body?.[0]?.directive === "use strict" ||
    isInStrictText(node.parent));

/** @param {Node} use of `arguments` */
function isOnlyRead(use) {
  const member = memberOf(use);
  if (member) return !isTarget(member);
  const { type, callee, arguments: list } = use.parent;
  if (type !== "CallExpression") return type === "SpreadElement";
  if (memberName(callee) === "apply") return list[1] === use;
  const isSlice = (memberName(callee.object) ?? callee.object?.name) === "slice";
  return isSlice && memberName(callee) === "call";
}

/**
 * @param {import("./syntax").Parsed} parsed
 * @returns {string | undefined} what in it would mean something else, if it were sloppy
 */
function sloppyMeaningOf({ scopes }) {
  for (const { type, block, variables, set } of scopes.scopes) {
    const isOf = (/** @type {string} */ kind) => (/** @type {(typeof variables)[0]} */ it) =>
      it.defs[0]?.type === kind;
    if ((type === "block" || type === "switch") && variables.some(isOf("FunctionName"))) {
      if (isInStrictText(block)) continue;
      return "a function declared in a block, whose scope depends on strict mode";
    }
    const uses = set.get("arguments")?.references ?? [];
    const parameters = uses.length > 0 ? variables.filter(isOf("Parameter")) : [];
    if (parameters.length === 0 || isInStrictText(block)) continue;
    const isAssigned = parameters.some((it) => it.references.some((use) => use.isWrite()));
    if (isAssigned || !uses.every((use) => isOnlyRead(use.identifier))) {
      return "a use of `arguments` that depends on strict mode";
    }
  }
  return undefined;
}

module.exports = { isInStrictText, modeOf, sloppyMeaningOf };
