"use strict";
// The loops of a chunk. Workers get their text, so they may use no outer variables. An index counts
// from the start of the whole list, of which a chunk has only a part.

const { madeHere } = require("../capture/capture");

/** @satisfies {Record<string, (...args: any[]) => unknown>} */
const loops = {
  /** A range has no `items`. */
  map(callback, list, from, values, items, offset, start, step, isTest) {
    const count = values.length;
    for (let i = 0; i < count; i++) {
      const x = items === undefined ? start + (from + i) * step : items[offset + i];
      if (x !== undefined || offset + i in items) {
        const value = callback(x, from + i, list);
        values[i] = isTest ? (value ? 1 : 0) : value;
      }
    }
  },

  /** Gives a list with the total, which is empty if all the values are holes. */
  fold(reducer, list, from, values) {
    const count = values.length;
    let first = 0;
    while (first !== count && !(first in values)) first++;
    let total = values[first];
    for (let i = first + 1; i < count; i++) {
      const x = values[i];
      if (x !== undefined || i in values) total = reducer(total, x, from + i, list);
    }
    return first === count ? [] : [total];
  },

  min: (least, x) => Math.min(least, x),
  max: (most, x) => Math.max(most, x),
};

for (const loop of Object.values(loops)) madeHere.set(loop, { variables: {}, mayWrite: false });

module.exports = { loops };
