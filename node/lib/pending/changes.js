"use strict";
// What has changed in an object between two moments, in a form that can be done to it again.

const { realm } = require("../capture/realm");
const { Kind, keysOf } = require("../graph/format");
const { outOfOrder } = require("../graph/properties");
const { isWeak, weakAccess } = require("../graph/weak");

const ABSENT = Symbol("absent");

/**
 * One kind of content of an object, as places that each hold a value or are `ABSENT`.
 * @typedef {object} Aspect
 * @property {() => Map<any, any> | ArrayLike<any>} read a copy
 * @property {(place: any, value: any) => void} write
 * @property {(a: any, b: any) => boolean} [isSame]
 */

/** @type {(a: any, b: any) => boolean} */
const isSameProperty = (a, b) =>
  ["value", "get", "set", "writable", "enumerable", "configurable"].every((field) =>
    Object.is(a[field], b[field]),
  ) && (a === ABSENT) === (b === ABSENT);

const WORDS = [BigUint64Array, Uint32Array, Uint16Array];

/**
 * A buffer in units of its view's elements, so that two changes to one number are never mixed.
 * @type {(buffer: ArrayBuffer, view: any) => any}
 */
function elementsOf(buffer, view) {
  const size = ArrayBuffer.isView(view) && Reflect.get(view, "BYTES_PER_ELEMENT");
  const type = WORDS.find((it) => it.BYTES_PER_ELEMENT === size && buffer.byteLength % size === 0);
  return new (type ?? Uint8Array)(buffer);
}

/** @type {(capture: import("../capture/capture").Capture, id: number) => Aspect[]} */
function aspectsOf({ nodes, kinds, parents }, id) {
  const [node, kind] = [nodes[id], kinds[id]];
  /** @type {(read: () => unknown, write: (value: any) => void) => Aspect} */
  const single = (read, write) => ({ read: () => [read()], write: (_, value) => write(value) });
  /** @type {Aspect[]} */
  const aspects = [];
  if (kind === Kind.BUFFER) {
    const words = elementsOf(node, nodes[parents[id]]);
    aspects.push({ read: () => words.slice(), write: (at, word) => (words[at] = word) });
  } else if (kind === Kind.ARRAY) {
    aspects.push(
      {
        read: () => Array.from(node, (item, at) => (at in node ? item : ABSENT)),
        write: (at, item) => (item === ABSENT ? delete node[at] : (node[at] = item)),
      },
      single(
        () => node.length,
        (length) => (node.length = length),
      ),
    );
  } else if (kind === Kind.MAP || kind === Kind.SET) {
    const { entries, delete: remove } = kind === Kind.MAP ? Map.prototype : Set.prototype;
    const add = kind === Kind.MAP ? Map.prototype.set : Set.prototype.add;
    aspects.push({
      read: () => new Map(entries.call(node)),
      write: (key, value) => Reflect.apply(value === ABSENT ? remove : add, node, [key, value]),
    });
  } else if (isWeak(kind)) {
    const { has, get, set, remove } = weakAccess(node, kind);
    aspects.push({
      read: () => new Map(nodes.filter(has).map((key) => [key, get(key)])),
      write: (key, value) => (value === ABSENT ? remove(key) : set(key, value)),
    });
  } else if (kind === Kind.DATE) {
    aspects.push(single(Date.prototype.getTime.bind(node), Date.prototype.setTime.bind(node)));
  } else if (kind >= Kind.INSTANCE) {
    const read = () => realm.readPrivates(node);
    aspects.push({ read, write: (at, value) => realm.writePrivates(node, read().with(at, value)) });
  }
  const describe = (/** @type {PropertyKey} */ key) => Object.getOwnPropertyDescriptor(node, key);
  aspects.push(
    {
      read: () =>
        new Map(keysOf(node, kind, realm.keysBesideElements).map((it) => [it, describe(it)])),
      write: (key, it) =>
        it === ABSENT ? Reflect.deleteProperty(node, key) : Object.defineProperty(node, key, it),
      isSame: isSameProperty,
    },
    single(
      () => Object.getPrototypeOf(node),
      (prototype) => Object.setPrototypeOf(node, prototype),
    ),
  );
  return aspects;
}

/** @typedef {ReturnType<Aspect["read"]>} Contents */

/** @type {(contents: Contents, place: any) => unknown} */
function valueAt(contents, place) {
  if (contents instanceof Map) return contents.has(place) ? contents.get(place) : ABSENT;
  return place < contents.length ? contents[place] : ABSENT;
}

/**
 * The keys that have gone to the end, as in a cache that keeps its latest entry last. The new ones
 * are among them, if there are any such.
 * @type {(before: Contents, after: Contents) => unknown[]}
 */
function movedKeys(before, after) {
  if (!(before instanceof Map && after instanceof Map)) return [];
  const keys = [...after.keys()];
  const moved = new Set(outOfOrder([...before.keys()], keys).filter((key) => after.has(key)));
  return moved.size === 0 ? [] : keys.filter((key) => moved.has(key) || !before.has(key));
}

/** An object's contents at one moment. */
class Snapshot {
  /**
   * @param {import("../capture/capture").Capture} capture
   * @param {number} id
   */
  constructor(capture, id) {
    this.aspects = aspectsOf(capture, id);
    this.contents = this.aspects.map((aspect) => aspect.read());
  }

  /**
   * Calls back for each place in which the later snapshot differs.
   * @param {Snapshot} later
   * @param {(aspect: Aspect, number: number, place: unknown, value: unknown) => void} visit
   */
  #compare(later, visit) {
    this.aspects.forEach((aspect, number) => {
      const [before, after] = [this.contents[number], later.contents[number]];
      const { isSame = Object.is } = aspect;
      /** @param {unknown} place */
      const check = (place) => {
        const value = valueAt(after, place);
        if (!isSame(valueAt(before, place), value)) visit(aspect, number, place, value);
      };
      if (before instanceof Map && after instanceof Map) {
        new Set([...before.keys(), ...after.keys()]).forEach(check);
      } else if (!(before instanceof Map || after instanceof Map)) {
        for (let at = 0; at < Math.max(before.length, after.length); at++) check(at);
      }
    });
  }

  /** @param {Snapshot} later */
  differsFrom(later) {
    let differs = this.contents.some((it, i) => movedKeys(it, later.contents[i]).length > 0);
    this.#compare(later, () => (differs = true));
    return differs;
  }

  /**
   * Makes the changes that led to the later snapshot again.
   * @param {Snapshot} later
   * @returns {boolean} whether one of them has overwritten a different change
   */
  redo(later) {
    const present = this.aspects.map((aspect) => aspect.read());
    let hasClashed = false;
    this.#compare(later, ({ isSame = Object.is, write }, number, place, value) => {
      hasClashed ||= !isSame(
        valueAt(present[number], place),
        valueAt(this.contents[number], place),
      );
      write(place, value);
    });
    this.#reorder(later);
    return hasClashed;
  }

  /** @param {Snapshot} later */
  #reorder(later) {
    this.aspects.forEach(({ read, write }, number) => {
      const keys = movedKeys(this.contents[number], later.contents[number]);
      const present = keys.length > 0 ? read() : [];
      for (const key of keys) {
        write(key, ABSENT);
        write(key, valueAt(present, key));
      }
    });
  }
}

module.exports = { Snapshot };
