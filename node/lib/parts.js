"use strict";
// The loops of `map` and its kin. V8 calls these as they are, and Lateral gets their text, so they
// may use no outer variables. Each runs from `from` to `to`, and skips holes as node's methods do.

const { madeHere } = require("./capture/capture");

/** @typedef {(from: number, to: number, state: any, xs: any, ...rest: any[]) => any} Part */

/** @satisfies {Record<string, Part>} */
const parts = {
  map(from, to, earlier, xs, callback, length) {
    const results = earlier ?? new xs.constructor(length);
    for (let i = from; i < to; i++) {
      const x = xs[i];
      if (x !== undefined || i in xs) results[i] = callback(x, i, xs);
    }
    return results;
  },

  filter(from, to, earlier, xs, predicate, length) {
    const kept = earlier ?? [];
    for (let i = from; i < to; i++) {
      const x = xs[i];
      if ((x !== undefined || i in xs) && predicate(x, i, xs)) kept.push(x);
    }
    const isWhole = from === 0 && to === length;
    return isWhole && !Array.isArray(xs) ? new xs.constructor(kept) : kept;
  },

  reduce(from, to, total, xs, reducer) {
    for (let i = from; i < to; i++) {
      const x = xs[i];
      if (x !== undefined || i in xs) total = reducer(total, x, i, xs);
    }
    return total;
  },

  mapReduce(from, to, earlier, xs, mapper, length, reducer, initial) {
    const mapped = new Array(to - from);
    for (let i = from; i < to; i++) {
      const x = xs[i];
      if (x !== undefined || i in xs) mapped[i - from] = mapper(x, i, xs);
    }
    earlier.push(mapped);
    if (to < length) return earlier;
    const all = from === 0 ? mapped : [].concat(...earlier);
    return initial.length > 0 ? all.reduce(reducer, initial[0]) : all.reduce(reducer);
  },

  sum(from, to, total, xs, callback) {
    for (let i = from; i < to; i++) {
      const x = xs[i];
      if (x !== undefined || i in xs) total += callback(x, i, xs);
    }
    return total;
  },

  min(from, to, least, xs, callback) {
    for (let i = from; i < to; i++) {
      const x = xs[i];
      if (x !== undefined || i in xs) least = Math.min(least, callback(x, i, xs));
    }
    return least;
  },

  max(from, to, most, xs, callback) {
    for (let i = from; i < to; i++) {
      const x = xs[i];
      if (x !== undefined || i in xs) most = Math.max(most, callback(x, i, xs));
    }
    return most;
  },
};

/** @type {(xs: any, name: string, callback: Function) => unknown} For a subclass's own method. */
const callMethod = (xs, name, callback) => xs[name](callback);

// They write only to their own results.
for (const part of Object.values(parts)) madeHere.set(part, { variables: {}, mayWrite: false });

module.exports = { callMethod, parts };
