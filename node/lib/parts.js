"use strict";
// The loops of `map` and its kin. V8 calls these as they are, and Lateral gets their text, so they
// may use no outer variables. Each runs from `from` to `to`, and skips holes as node's methods do.
// A type with `alloc` is `Buffer`, whose constructor node warns of.

const { madeHere } = require("./capture/capture");

/** @typedef {(from: number, to: number, state: any, list: any, ...rest: any[]) => any} Part */

/** @satisfies {Record<string, Part>} */
const parts = {
  map(from, to, earlier, list, callback, length) {
    const type = list.constructor;
    const results = earlier ?? (type.alloc ? type.alloc(length) : new type(length));
    for (let i = from; i < to; i++) {
      const x = list[i];
      if (x !== undefined || i in list) results[i] = callback(x, i, list);
    }
    return results;
  },

  filter(from, to, earlier, list, predicate, length) {
    const kept = earlier ?? [];
    for (let i = from; i < to; i++) {
      const x = list[i];
      if ((x !== undefined || i in list) && predicate(x, i, list)) kept.push(x);
    }
    const isWhole = from === 0 && to === length;
    const type = list.constructor;
    return isWhole && !Array.isArray(list) && !type.alloc ? new type(kept) : kept;
  },

  reduce(from, to, total, list, reducer) {
    for (let i = from; i < to; i++) {
      const x = list[i];
      if (x !== undefined || i in list) total = reducer(total, x, i, list);
    }
    return total;
  },

  /** For a list with no holes, whose first item may be where only Lateral can read it. */
  reduceFromFirst(from, to, earlier, list, reducer) {
    let total = from === 0 ? list[0] : earlier;
    const start = Math.max(from, 1);
    for (let i = start; i < to; i++) total = reducer(total, list[i], i, list);
    return total;
  },

  mapReduce(from, to, earlier, list, mapper, length, reducer, initial) {
    const mapped = new Array(to - from);
    for (let i = from; i < to; i++) {
      const x = list[i];
      if (x !== undefined || i in list) mapped[i - from] = mapper(x, i, list);
    }
    earlier.push(mapped);
    if (to < length) return earlier;
    const all = from === 0 ? mapped : [].concat(...earlier);
    return initial.length > 0 ? all.reduce(reducer, initial[0]) : all.reduce(reducer);
  },

  sum(from, to, total, list, callback) {
    for (let i = from; i < to; i++) {
      const x = list[i];
      if (x !== undefined || i in list) total += callback(x, i, list);
    }
    return total;
  },

  min(from, to, least, list, callback) {
    for (let i = from; i < to; i++) {
      const x = list[i];
      if (x !== undefined || i in list) least = Math.min(least, callback(x, i, list));
    }
    return least;
  },

  max(from, to, most, list, callback) {
    for (let i = from; i < to; i++) {
      const x = list[i];
      if (x !== undefined || i in list) most = Math.max(most, callback(x, i, list));
    }
    return most;
  },
};

/** @type {(list: any, name: string, callback: Function) => unknown} For a subclass's own method. */
const callMethod = (list, name, callback) => list[name](callback);

// They write only to their own results.
for (const part of Object.values(parts)) madeHere.set(part, { variables: {}, mayWrite: false });

module.exports = { callMethod, parts };
