"use strict";
// When to save a device array's numbers, and let go of the calls that could make them again.

/** @typedef {{ calls: number, ms: number, bytes: number }} Debt what a chain of calls adds up to */

/** A chain of calls is saved once it has taken 20 times as long as that would, at 3 GB/s. */
const SAVED_BYTES_A_MS = 3e6 / 20;
const LEAST_MS_BETWEEN_SAVES = 1000;
const MAX_CHAIN_CALLS = 500;
/** A chain may keep this much alive, or twice what it has made. */
const LEAST_KEPT_BYTES = 16 << 20;

/**
 * @param {import("./request").Request} request
 * @param {{ byteLength: number }[]} outputs
 * @param {number} ms what the call took, or `Infinity` if it might come out differently next time
 * @returns {Debt | undefined} `undefined` if the outputs are due to be saved
 */
function debtAfter(request, outputs, ms) {
  const debts = request.inputs.map((it) => ("origin" in it ? it.origin?.debt : undefined));
  /** @param {keyof Debt} measure */
  const earlier = (measure) => debts.reduce((most, it) => Math.max(most, it?.[measure] ?? 0), 0);
  const debt = {
    calls: earlier("calls") + 1,
    ms: earlier("ms") + ms,
    bytes: earlier("bytes") + request.byteLength,
  };
  const made = outputs.reduce((sum, it) => sum + it.byteLength, 0);
  const isDue =
    debt.calls > MAX_CHAIN_CALLS ||
    debt.ms > Math.max(LEAST_MS_BETWEEN_SAVES, made / SAVED_BYTES_A_MS) ||
    debt.bytes > Math.max(LEAST_KEPT_BYTES, 2 * made);
  return isDue ? undefined : debt;
}

module.exports = { debtAfter };
