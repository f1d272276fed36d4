"use strict";
// `Math.random` in a kernel with a `randomSeed`. A number is a hash of the seed, the call, the cell
// and how many the cell has drawn, so cells share nothing and every device gives the same numbers.

const { isNative, sourceOf } = require("../capture/built-ins");
const { readScopes } = require("../capture/closures");
const { memberName, memberOf, parseFunction } = require("../capture/syntax");
const { storageOf } = require("../device-array");

/** @typedef {import("../capture/syntax").Node} Node */

/** Starts a program. `$$mix` is the last step of MurmurHash3, which permutes 32-bit numbers. */
const GENERATOR_KEYS = `const $$mix = (bits) => {
    bits = $$imul(bits ^ (bits >>> 16), 0x85ebca6b | 0);
    bits = $$imul(bits ^ (bits >>> 13), 0xc2b2ae35 | 0);
    return bits ^ (bits >>> 16);
  };
  const $$cellKey = $$mix($$mix($$mix($$stream[0] ^ 1) ^ $$stream[1]) ^ $$stream[2]);
  const $$drawKey = $$mix($$mix($$mix($$stream[2] ^ 2) ^ $$stream[1]) ^ $$stream[0]);`;

/** Starts a cell. A number has 24 bits, so that it is still below 1 as an `f32`. */
const CELL_GENERATOR = `const $$cellHash = $$mix($$mix($$at) ^ $$cellKey);
  let $$drawn = 0;
  const $$draw = () => {
    $$drawn = ($$drawn + 1) | 0;
    return ($$mix($$mix($$mix($$drawn) ^ $$drawKey) ^ $$cellHash) >>> 8) / 16777216;
  };`;

/**
 * The `$$stream` of a program: the two halves of the seed, and the number of the call.
 * @param {number | null | undefined} seed with none there is no stream
 * @param {number} call
 */
function streamOf(seed, call) {
  if (seed === undefined || seed === null) return undefined;
  if (!Number.isFinite(seed)) throw new TypeError("randomSeed must be a finite number");
  return [...new Int32Array(Float64Array.of(seed).buffer), call];
}

/**
 * Each `Math.random`, and each `Math` that is not followed by a name.
 * @param {import("../capture/syntax").Parsed} parsed
 * @returns {Node[]}
 */
const randomUses = ({ free }) =>
  free.flatMap(({ identifier }) => {
    if (identifier.name !== "Math") return [];
    const member = memberOf(identifier);
    const name = memberName(member);
    if (name === undefined) return [identifier];
    return name === "random" ? [member] : [];
  });

/** @param {Node} use one of `randomUses` */
const seededText = (use) =>
  use.type === "Identifier" ? "({ __proto__: Math, random: $$draw })" : "$$draw";

/**
 * Only the kernel and its added functions are rewritten, so no other may draw numbers for it.
 * @param {import("./sources").Port[]} ports
 * @param {import("./passing").Passed[]} passed
 */
function refuseOuterDraws(ports, passed) {
  /** @type {Map<unknown, string>} Each value, and the port that leads to it. */
  const reached = new Map();
  for (const [i, { from, key }] of ports.entries()) {
    if (!storageOf(passed[i].data)) reached.set(passed[i].data, `the ${from} \`${key}\``);
  }
  for (const [value, name] of reached) {
    if (Object(value) !== value || ArrayBuffer.isView(value)) continue;
    const isCode = typeof value === "function" && !isNative(value);
    const parsed = isCode ? parseFunction(sourceOf(value)) : undefined;
    if (value === Math.random || (parsed && randomUses(parsed).length > 0)) {
      throw new TypeError(
        `randomSeed cannot reach the Math.random that ${name} leads to: use addFunction`,
      );
    }
    if (typeof value === "function" && !isCode) continue;
    const scopes = (isCode && readScopes(value)) || [];
    const outer = (parsed?.free ?? []).map(
      ({ identifier: { name } }) => scopes.find((scope) => Object.hasOwn(scope, name))?.[name],
    );
    const members = Array.isArray(value)
      ? value
      : Object.values(Object.getOwnPropertyDescriptors(value)).map((it) => it.value ?? it.get);
    for (const list of [outer, members, [Object.getPrototypeOf(value)]]) {
      for (const next of list)
        if (Object(next) === next && !reached.has(next)) reached.set(next, name);
    }
  }
}

module.exports = {
  CELL_GENERATOR,
  GENERATOR_KEYS,
  randomUses,
  refuseOuterDraws,
  seededText,
  streamOf,
};
