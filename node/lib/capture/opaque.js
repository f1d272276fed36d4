"use strict";
// Tells the values that cannot be copied, and the objects that have private fields.

const { types } = require("node:util");
const { BUILT_IN_PATHS, Obstacle, tagOf } = require("../graph/format");
const { isNative, peek, sourceOf } = require("./built-ins");
const { getPrivate } = require("./natives");
const { HOST, HOST_STATE, PLAIN_CLASSES, isOfNode } = require("./node-code");
const { portableOf } = require("./portable");
const { privateFields } = require("./realm");

const LONG_CLASS = 1500;

/** @type {WeakMap<object, string>} What some values are that lead to all of the program. */
const keptInV8 = new WeakMap();
keptInV8.set(globalThis, "the global object");
keptInV8.set(Function, "`Function`, whose code could use any global");
for (const it of HOST_STATE) keptInV8.set(it, `${HOST}'s own`);

/** @param {unknown} value */
const isClass = (value) => typeof value === "function" && /^class\b[^(]/.test(sourceOf(value));

/** @param {ArrayBuffer} buffer node 20 has no `detached`, but refuses to make a view. */
function isDetached(buffer) {
  if (buffer.byteLength !== 0) return false;
  try {
    new DataView(buffer);
    return false;
  } catch {
    return true;
  }
}

/**
 * The class that has this prototype.
 * @param {object} prototype
 * @returns {Function | undefined}
 */
function classOf(prototype) {
  const owner = Object.getOwnPropertyDescriptor(prototype, "constructor")?.value;
  return isClass(owner) && owner.prototype === prototype ? owner : undefined;
}

/** @type {WeakMap<Function, string>} */
const shortSources = new WeakMap();

/**
 * A long class goes without the methods that can go by themselves, since a call needs few of them.
 * @param {Function} owner
 */
function portableOfClass(owner) {
  let source = shortSources.get(owner);
  if (source === undefined) {
    source = sourceOf(owner);
    for (const holder of source.length > LONG_CLASS ? [owner, owner.prototype] : []) {
      const methods = Object.values(Object.getOwnPropertyDescriptors(holder))
        .flatMap(({ value, get, set }) => [value, get, set])
        .filter((it) => typeof it === "function" && !Object.hasOwn(it, "prototype"));
      for (const it of methods) source = withoutMethod(source, sourceOf(it), holder === owner);
    }
    shortSources.set(owner, source);
  }
  return portableOf(source);
}

/** @type {(source: string, method: string, isStatic: boolean) => string} It keeps the lines where they are. */
function withoutMethod(source, method, isStatic) {
  const member = isStatic ? `static ${method}` : method;
  const at = source.indexOf(member);
  const isMethod = /^((get|set) )?(?!function|async)[\w$]+ ?\(/.test(method);
  const isMember = at === source.lastIndexOf(member) && /[\s;{}]/.test(source[at - 1] ?? "");
  const isCutShort = /\bstatic\s*$/.test(source.slice(Math.max(at - 80, 0), at));
  if (!isMethod || !isMember || isCutShort || /\bsuper\b|\.#|#[\w$]+ in\b/.test(method))
    return source;
  const lines = "\n".repeat(member.split("\n").length - 1);
  return `${source.slice(0, at)};${lines}${source.slice(at + member.length)}`;
}

/**
 * @param {Function} owner
 * @returns {import("./classes").ClassText | undefined} if it has private names
 * @throws {Obstacle} if it cannot be copied
 */
function privateClassOf(owner) {
  const text =
    isClass(owner) && sourceOf(owner).includes("#") ? portableOfClass(owner).asClass : undefined;
  if (!text?.privates.length) return undefined;
  if (isOfNode(owner)) throw new Obstacle("node's own");
  return text;
}

/**
 * Whether objects with this prototype belong to node or to an addon, as a timer or a socket does.
 * Those of the program's own subclasses do not, and an emitter holds only the program's listeners.
 * @param {object} prototype
 * @returns {boolean | undefined} `undefined` if it has no constructor, and its parent decides
 */
function hasForeignInstances(prototype) {
  const owner = peek(prototype, "constructor");
  if (typeof owner !== "function" || types.isProxy(owner)) return undefined;
  if (PLAIN_CLASSES.includes(owner) || BUILT_IN_PATHS.has(owner)) return false;
  return isOfNode(owner) || (isNative(owner) && !(owner.name in globalThis));
}

/**
 * The classes with private names that objects with some prototype have, parents first.
 * @typedef {{ classes: Function[], fields: string[], marks: string[], isForeign: boolean }} Lineage
 */

class Screen {
  /** @type {Map<object, Lineage>} */
  #lineages = new Map();

  /**
   * @param {object | null} prototype
   * @returns {Lineage}
   * @throws {Obstacle}
   */
  #lineageOf(prototype) {
    if (prototype === null || BUILT_IN_PATHS.has(prototype)) return NO_LINEAGE;
    let lineage = this.#lineages.get(prototype);
    if (lineage) return lineage;
    if (types.isProxy(prototype) || types.isNativeError(prototype) || keptInV8.has(prototype)) {
      throw new Obstacle("an object whose prototype cannot be copied");
    }
    lineage = this.#lineageOf(Object.getPrototypeOf(prototype));
    lineage = { ...lineage, isForeign: hasForeignInstances(prototype) ?? lineage.isForeign };
    const owner = classOf(prototype);
    const text = owner && privateClassOf(owner);
    if (owner && text?.hasPrivateInstances) {
      const classes = [...lineage.classes, owner];
      lineage = {
        ...lineage,
        classes,
        fields: [...lineage.fields, ...text.fields],
        marks: [...lineage.marks, ...text.marks],
      };
    }
    this.#lineages.set(prototype, lineage);
    return lineage;
  }

  /**
   * @param {any} node an object that is no proxy, function or class's prototype
   * @returns {Function[]} the classes whose private names it has
   * @throws {Obstacle} if it cannot be copied
   */
  pass(node) {
    const buffer = ArrayBuffer.isView(node) ? node.buffer : node;
    if (types.isSharedArrayBuffer(buffer)) throw new Obstacle("shared memory");
    if (types.isArrayBuffer(buffer) && Reflect.get(buffer, "resizable")) {
      throw new Obstacle("a resizable ArrayBuffer");
    }
    if (types.isArrayBuffer(buffer) && isDetached(buffer)) {
      throw new Obstacle("a detached ArrayBuffer");
    }
    const { classes, fields, marks, isForeign } = this.#lineageOf(Object.getPrototypeOf(node));
    if (isForeign && !Object.hasOwn(node, "constructor"))
      throw new Obstacle("an object of node's or of an addon's");
    if (classes.length === 0) return classes;
    if (tagOf(node) !== "Object")
      throw new Obstacle(`a value of type ${tagOf(node)} with private fields`);
    try {
      for (const name of marks) getPrivate(node, name);
    } catch {
      throw new Obstacle(
        "an object that lacks a private field of its class, or has two of one name",
      );
    }
    privateFields.set(node, fields);
    return classes;
  }
}

/** @type {Lineage} */
const NO_LINEAGE = { classes: [], fields: [], marks: [], isForeign: false };

module.exports = { Screen, classOf, isClass, keptInV8, portableOfClass, privateClassOf };
