"use strict";
// Which promise forms must take turns. The others need not wait for each other.

const { realm } = require("../capture/realm");
const { Storage } = require("../device-array");
const { Kind } = require("../graph/format");

/** @typedef {import("../capture/capture").Capture} Capture */

/** @param {Capture} capture */
const assignedBy = (capture) =>
  [...capture.closures.values()].flatMap((it) => [...it.portable.assigned]);

/** @param {Capture} capture V8 may make the call, and then run what the copy lacks. */
const mayHaveEffects = (capture) =>
  capture.mayWrite || capture.gaps.size > 0 || assignedBy(capture).length > 0;

/**
 * Whether the node is only code: a function or a prototype that holds no data, and that the call's
 * text does not assign to. Two calls with one callback share those.
 * @type {(capture: Capture, id: number) => boolean}
 */
function isOnlyCode({ nodes, kinds, closures }, id) {
  const node = nodes[id];
  const found = kinds[id] === Kind.OBJECT && Object.getOwnPropertyDescriptor(node, "constructor");
  const isPrototype = kinds[id] === Kind.CLASS_PROTOTYPE || (found && !found.enumerable);
  if (!isPrototype && (typeof node !== "function" || realm.readPrivates(node).length > 0))
    return false;
  const properties = Object.values(Object.getOwnPropertyDescriptors(node));
  if (properties.some((it) => it.enumerable && typeof it.value !== "function")) return false;
  return [...closures.values()].every(({ fn, portable, variables }) =>
    [...portable.altered].every((name) => {
      const value = variables.get(name) ?? fn;
      return typeof value !== "function" || (value !== node && value.prototype !== node);
    }),
  );
}

/** @type {(earlier: Capture, later: Capture) => boolean} Whether one may write what the other uses. */
function mayAffect(earlier, later) {
  if (!mayHaveEffects(earlier)) return false;
  const names = assignedBy(earlier);
  const closures = [...later.closures.values()];
  if (closures.some((it) => names.some((name) => it.variables.has(name)))) return true;
  if (later.buffers.some((it) => it instanceof Storage && earlier.buffers.includes(it)))
    return true;
  return later.nodes.some((node, id) => {
    const shared = later.kinds[id] >= Kind.OBJECT ? earlier.ids.get(node) : undefined;
    return shared !== undefined && !isOnlyCode(earlier, shared);
  });
}

module.exports = { mayAffect, mayHaveEffects };
