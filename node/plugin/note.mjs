// What the plugin's output calls as it makes functions, and what the library then reads.
//
// A bundler may rename any variable afterwards. So a note has small functions for each variable,
// whose text is renamed with the rest: `() => k` reads, and `(v) => (k = v)` assigns.

/** @typedef {() => [nameInSource: string, accessor: Function][]} Accessors */
/** @typedef {[get: (of: object) => unknown, set: (of: object, value: unknown) => void]} Field */
/** @typedef {() => { instance: Field[], statics: Field[] }} Privates in the order of the text */

/** The first argument of each call, by which the library finds it in a function's text. */
export const Mark = { VALUE: "lateral-js:value", STATEMENT: "lateral-js:statement" };

class Adopter {
  /** @param {object} object */
  constructor(object) {
    return object;
  }
}

/** A private field is hidden from the program, and much cheaper to add than a `WeakMap`'s entry. */
class OwnNotes extends Adopter {
  /** @type {WeakMap<object, Privates>} */
  static privates = new WeakMap();
  #accessors;

  /**
   * @param {Function} fn
   * @param {Accessors} accessors
   */
  constructor(fn, accessors) {
    super(fn);
    this.#accessors = accessors;
  }

  /** @type {(fn: object) => Accessors | undefined} */
  static of(fn) {
    return #accessors in fn ? fn.#accessors : undefined;
  }
}

/** @type {typeof OwnNotes} The library's bundle has another copy of this file. */
export const Notes = (Object(globalThis)[Symbol.for("lateral-js.notes")] ??= OwnNotes);

/** @type {(mark: string, fn: Function, accessors: Accessors, name?: string) => Function} */
export function noteFunction(mark, fn, accessors, name) {
  if (!Notes.of(fn)) new Notes(fn, accessors);
  // As an argument, an anonymous function has not been given its name.
  return name === undefined ? fn : Object.defineProperty(fn, "name", { value: name });
}

/** @type {(mark: string, holder: object, accessors: Accessors, keys: PropertyKey[]) => object} */
export function noteMethods(mark, holder, accessors, keys) {
  for (const key of keys) {
    const { value, get, set } = Object.getOwnPropertyDescriptor(holder, key) ?? {};
    for (const fn of [value, get, set]) {
      if (typeof fn === "function") noteFunction(mark, fn, accessors);
    }
  }
  return holder;
}

/**
 * It runs before any static field, when the class's only functions are its own methods.
 * @type {(mark: string, owner: Function, accessors: Accessors, privates?: Privates) => void}
 */
export function noteClass(mark, owner, accessors, privates) {
  for (const holder of [owner, owner.prototype]) {
    noteMethods(mark, holder, accessors, Reflect.ownKeys(holder));
  }
  if (privates) Notes.privates.set(owner, privates);
}
