"use strict";
// Checks the JSON that callers and workers send each other.

const { ROUNDED } = require("../agreement/math");
const { Outcome } = require("../graph/format");
const { expect, isCount, requireFormat } = require("./protocol");

/**
 * What a worker's engine must know of the caller's node. A chunk has it only if its items add to it.
 * @typedef {object} Agreement
 * @property {import("../agreement").Step[]} setUp
 * @property {import("../graph/restrictions").Terms} terms
 * @property {string} zone
 *
 * @typedef {object} ClosureHeader
 * @property {import("../graph/likeness").Owner[]} owners
 * @property {Agreement} agreement
 * @property {import("../addon").Script[]} scripts
 * @property {"auto" | "cpu" | "gpu"} device
 *
 * @typedef {object} ChunkHeader
 * @property {Agreement} [agreement]
 * @property {import("../addon").Script[]} scripts
 * @property {boolean} mayWrite
 * @property {number} count
 * @property {number} budgetMs
 *
 * @typedef {object} ReplyHeader
 * @property {number} outcome
 * @property {string} worker
 * @property {import("./sizing").Timing} timing
 * @property {import("../addon").LoopReport[]} loops
 */

/** @typedef {(value: any) => boolean} Test */

/** The steps that `agreement/` makes. Their words become a script, and the name of a file. */
const STEPS = new Set([
  "system-pow",
  "likeness matchRounding",
  "likeness matchGlobal",
  "restrictions limitText",
  "restrictions limitViews",
]);

/** @type {Test} */
const isText = (value) => typeof value === "string";
/** @type {Test} */
const isFlag = (value) => typeof value === "boolean";
/** @type {Test} */
const isAmount = (value) => Number.isFinite(value) && value >= 0;
/** @type {(pattern: RegExp) => Test} */
const matches = (pattern) => (value) => isText(value) && pattern.test(value);
/** @type {(test: Test) => Test} */
const listOf = (test) => (value) => Array.isArray(value) && value.every(test);
/** @type {(test: Test) => Test} */
const optional = (test) => (value) => value === undefined || value === null || test(value);
/** @type {(fields: Record<string, Test>) => Test} */
const record = (fields) => (value) =>
  Object.entries(fields).every(([name, test]) => test(value?.[name]));

/** @type {Test} */
const isStep = (step) =>
  Array.isArray(step) &&
  step.slice(0, 2).every(matches(/^[\w-]+$/)) &&
  STEPS.has(step.slice(0, 2).join(" ")) &&
  (step[1] !== "matchRounding" || ROUNDED.includes(step[2]));

const isName = matches(/^[\w.-]{1,100}$/);
const isHash = matches(/^[\da-f]{64}$/);
const areTexts = listOf(isText);
const areScripts = listOf(record({ name: isText, text: isText }));
const isAgreement = record({
  setUp: listOf(isStep),
  terms: record({ properties: areTexts, changed: listOf(record({ path: isText, key: isText })) }),
  zone: matches(/^(undefined|\[[-\d, ]*\])$/),
});

const FIELDS = {
  ticket: { call: isName, closure: isHash, likeness: isHash },
  closure: {
    owners: listOf(record({ path: isText, keys: areTexts, symbols: areTexts, foreign: areTexts })),
    agreement: isAgreement,
    scripts: areScripts,
    device: matches(/^(auto|cpu|gpu)$/),
  },
  chunk: {
    agreement: optional(isAgreement),
    scripts: areScripts,
    mayWrite: isFlag,
    count: (/** @type {number} */ count) => isCount(count) && count > 0,
    budgetMs: isAmount,
  },
  reply: {
    outcome: (/** @type {number} */ outcome) => isCount(outcome) && outcome <= Outcome.GAVE_UP,
    worker: isName,
    timing: record({ count: isCount, loopMs: isAmount, otherMs: isAmount }),
    loops: listOf(
      record({
        file: isText,
        line: isCount,
        tier: isText,
        reason: optional(isText),
        iterations: record({ serial: isCount, cpu: isCount, gpu: isCount }),
      }),
    ),
  },
};

/** What a worker says of itself. It is printed, so it has no control characters. */
const isCard = record({
  format: matches(/^[\w/.+-]+$/),
  cores: (cores) => isCount(cores) && cores > 0,
  gpus: listOf(matches(/^\P{Cc}*$/u)),
  chunks: isCount,
  closures: isCount,
  itemsPerSecond: optional(isAmount),
  isBusy: isFlag,
});

/** @type {(kind: keyof typeof FIELDS, value: any) => any} Gives the value. */
function validate(kind, value) {
  if (kind === "ticket") requireFormat(value?.format);
  for (const [name, test] of Object.entries(FIELDS[kind])) {
    expect(test(value[name]), `the field "${name}" of a ${kind}`);
  }
  return value;
}

module.exports = { isCard, validate };
