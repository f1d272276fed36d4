// The comparison of `assert.deepEqual`, `assert.deepStrictEqual` and `util.isDeepStrictEqual`.
"use strict";

const { viewBytes } = require("./bytes");
const { kindOf, unbox } = require("./engine");

const isObject = (value) => typeof value === "object" && value !== null;
const tagOf = (object) => Object.prototype.toString.call(object);
const isEnumerable = (object, key) => Object.prototype.propertyIsEnumerable.call(object, key);

function looselyEqual(a, b) {
  return a == b || (a !== a && b !== b);
}

class Comparison {
  #isStrict;
  // The pairs that are being compared. Meeting one again is a cycle, which adds no difference.
  #open = [];

  constructor(isStrict) {
    this.#isStrict = isStrict;
  }

  equal(a, b) {
    if (!isObject(a) || !isObject(b)) {
      if (this.#isStrict) return Object.is(a, b);
      return !isObject(a) && !isObject(b) && looselyEqual(a, b);
    }
    if (a === b || this.#open.some((pair) => pair[0] === a && pair[1] === b)) return true;
    if (this.#isStrict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
    if (tagOf(a) !== tagOf(b)) return false;
    this.#open.push([a, b]);
    const result = this.#sameContents(a, b) && (ArrayBuffer.isView(a) || this.#sameKeys(a, b));
    this.#open.pop();
    return result;
  }

  #sameContents(a, b) {
    if (Array.isArray(a)) return a.length === b.length;
    const kind = kindOf(a);
    if (kind !== kindOf(b)) return kind === "Proxy" || kindOf(b) === "Proxy";
    if (ArrayBuffer.isView(a) || kind === "ArrayBuffer") {
      const asNumbers = !this.#isStrict && kind.startsWith("Float");
      const [first, second] = asNumbers ? [a, b] : [viewBytes(a), viewBytes(b)];
      if (first.length !== second.length) return false;
      for (let k = 0; k < first.length; k++) if (first[k] !== second[k]) return false;
      return true;
    }
    const same = (key) => this.equal(a[key], b[key]);
    switch (kind) {
      case "Date":
        return a.getTime() === b.getTime();
      case "RegExp":
        return ["source", "flags", "lastIndex"].every(same);
      case "Error":
        return ["name", "message", "cause", "errors"].every(same);
      case "Boxed":
        return Object.is(unbox(a), unbox(b));
      case "Map":
      case "Set":
        return a.size === b.size && this.#sameEntries(a, b, kind === "Map");
    }
    return true;
  }

  // Most entries are found by their key. The others are paired by search.
  #sameEntries(a, b, isMap) {
    const isIn = (other, key, value) =>
      other.has(key) && (!isMap || this.equal(value, other.get(key)));
    const leftOver = (one, other) => [...one.entries()].filter((entry) => !isIn(other, ...entry));
    const sought = leftOver(a, b);
    const unpaired = sought.length > 0 ? leftOver(b, a) : [];
    return sought.every((entry) => {
      const at = unpaired.findIndex((other) => this.equal(entry, other));
      return at >= 0 && unpaired.splice(at, 1);
    });
  }

  #keysOf(object) {
    const symbols = this.#isStrict ? Object.getOwnPropertySymbols(object) : [];
    return Object.keys(object).concat(symbols.filter((key) => isEnumerable(object, key)));
  }

  #sameKeys(a, b) {
    const keys = this.#keysOf(a);
    if (keys.length !== this.#keysOf(b).length) return false;
    return keys.every((key) => isEnumerable(b, key) && this.equal(a[key], b[key]));
  }
}

module.exports = {
  isDeepEqual: (a, b) => new Comparison(false).equal(a, b),
  isDeepStrictEqual: (a, b) => new Comparison(true).equal(a, b),
  looselyEqual,
};
