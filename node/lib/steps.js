"use strict";
// A call is a generator that yields promises only for a promise form, so that both forms share it.

/**
 * @template T
 * @typedef {Generator<Promise<unknown>, T, any>} Steps
 */

/** About as many as can be copied in a millisecond, before that code is compiled. */
const NODES_PER_LOOK = 500;
const TURN_MS = 5;

const nextTurn = () => new Promise((resolve) => setImmediate(resolve));

/**
 * Does some work bit by bit, and lets the event loop turn in between if `isAsync`.
 * @template T
 * @param {(count: number) => T | undefined | false} doSome gives a result once it is done
 * @param {boolean} isAsync
 * @returns {Steps<T>}
 */
function* inTurns(doSome, isAsync) {
  for (let start = performance.now(); ;) {
    const result = doSome(isAsync ? NODES_PER_LOOK : Infinity);
    if (result) return result;
    if (performance.now() - start < TURN_MS) continue;
    yield nextTurn();
    start = performance.now();
  }
}

/**
 * @template T
 * @param {Steps<T>} steps
 */
const finish = (steps) => /** @type {T} */ (steps.next().value);

/**
 * @template T
 * @param {Steps<T>} steps
 */
async function finishAsync(steps) {
  let step = steps.next();
  while (!step.done) {
    step = await step.value.then(
      (value) => steps.next(value),
      (error) => steps.throw(error),
    );
  }
  return step.value;
}

module.exports = { finish, finishAsync, inTurns, nextTurn };
