"use strict";
// A closure's variables are not set from outside. So where the program has assigned one since a
// call was captured, the call gets a copy of the function that has the old value.

const { variablesOf } = require("../capture/variables");
const { Obstacle } = require("../graph/format");
const { copyOf, isSelfContained } = require("../scope");

/** @typedef {import("../capture/variables").Closure} Closure */

/**
 * Whether the call may assign a variable or a property of the function, which a copy would not share.
 * @type {(closure: Closure, all: Closure[]) => boolean}
 */
const mayBeChanged = ({ fn, portable, variables }, all) =>
  portable.altered.has(portable.ownName ?? "") ||
  all.some(
    (it) =>
      [...it.portable.assigned].some((name) => variables.has(name)) ||
      [...it.portable.altered].some((name) => it.variables.get(name) === fn),
  );

/**
 * @param {import("../capture/capture").Capture} capture
 * @returns {(value: any) => any} gives the function that does what this one did, and any other value as it is
 * @throws {Obstacle}
 */
function closuresAsCaptured({ closures, members }) {
  /** @type {Map<unknown, string>} Each function that would read a new value, and that variable. */
  const stale = new Map();
  for (const { fn, portable, variables, isFixed } of closures.values()) {
    const now = isFixed ? variables : variablesOf(fn, portable.names);
    const changed = [...variables.keys()].find(
      (it) => it !== "this" && !Object.is(variables.get(it), now.get(it)),
    );
    if (changed) stale.set(fn, changed);
  }
  for (const [changed, name] of stale) {
    const closure = /** @type {Closure} */ (closures.get(changed));
    const isShared = members.has(changed) || mayBeChanged(closure, [...closures.values()]);
    if (isShared || !isSelfContained(closure.portable)) {
      throw new Obstacle(`\`${name}\`, whose old value cannot be given back to the call`);
    }
    for (const [fn, { variables }] of closures) {
      if (!stale.has(fn) && [...variables.values()].includes(changed)) stale.set(fn, name);
    }
  }
  const copies = new Map();
  for (const [fn, { portable, variables }] of closures) {
    if (stale.has(fn))
      copies.set(fn, copyOf(portable, [...variables.keys()], variables.get("this")));
  }
  const substitute = (/** @type {unknown} */ value) => copies.get(value)?.copy ?? value;
  for (const [fn, { copy, bind }] of copies) {
    bind([...(closures.get(fn)?.variables.values() ?? [])].map(substitute));
    Object.assign(copy, fn);
    if (Object.hasOwn(fn, "prototype")) copy.prototype = fn.prototype;
  }
  return substitute;
}

module.exports = { closuresAsCaptured };
