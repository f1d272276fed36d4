"use strict";
// Makes a copy of a call, with its functions, from a message.

const { Decoder } = require("./decoder");
const { diverge, globalObject, helpers, newStandIn, trapsOf } = require("./divergence");
const { Kind, ROOTS, builtInAt, describe, inertArguments } = require("./format");

/**
 * What a class with private names lets its copy's maker do. `capture/classes.js` writes it.
 * @typedef {object} Access
 * @property {any} owner
 * @property {string[]} keys those that its constructor's parameters pick out
 * @property {boolean} isDerived
 * @property {(isBlank: boolean) => void} setBlank whether its constructor and fields do nothing
 * @property {(value: object) => boolean} has
 * @property {Fields} instance
 * @property {Fields} statics
 * @property {Record<string, Function>} references for the code outside its text
 *
 * @typedef {{ count: number, get(of: object): unknown[], set(of: object, values: unknown[]): void }} Fields
 */

/**
 * Gives an object the private names of one class, and runs none of the program's code.
 * @param {Access} access
 * @param {object | undefined} object none if the class is the first in its chain
 */
function stamp({ owner, keys, isDerived, setBlank }, object) {
  const parent = Object.getPrototypeOf(owner);
  const giveObject = function () {
    return object ?? {};
  };
  if (isDerived) Object.setPrototypeOf(owner, giveObject);
  setBlank(true);
  const stamped = Reflect.construct(owner, inertArguments(keys));
  setBlank(false);
  if (isDerived) Object.setPrototypeOf(owner, parent);
  return stamped;
}

/**
 * An engine may lack a built-in that the call is given and never uses.
 * @param {string} path
 */
function builtInOrStandIn(path) {
  try {
    return builtInAt(path);
  } catch {
    const touch = () => diverge(`the call uses \`${path}\`, which only node has`);
    if (path.startsWith("Symbol.")) return Symbol(path);
    return newStandIn(touch, path.endsWith(".prototype") ? "object" : "function");
  }
}

class CallDecoder extends Decoder {
  /** @type {(() => void)[]} They set variables, which may lead back to their function. */
  binders = [];

  /**
   * @param {import("./format").Message} message
   * @param {import("./format").Realm} realm
   * @param {Function[]} factories
   * @param {CallDecoder} [earlier] that of a message which this one goes on from
   */
  constructor(message, realm, factories, earlier) {
    /** @type {Map<unknown, Fields[]>} */
    const privates = new Map(earlier?.privates);
    /** @type {import("./format").Realm} */
    const withPrivates = {
      ...realm,
      readPrivates: (node) => privates.get(node)?.flatMap((it) => it.get(node)) ?? [],
      writePrivates(node, values) {
        for (const it of privates.get(node) ?? []) it.set(node, values.splice(0, it.count));
      },
    };
    super(message, withPrivates, earlier);
    /** @type {Map<unknown, Access>} */
    this.accesses = new Map(earlier?.accesses);
    this.factories = factories;
    this.privates = privates;
  }

  /** @type {Decoder["decodeSome"]} */
  decodeSome(count) {
    if (!super.decodeSome(count)) return false;
    while (this.binders.length !== 0) this.binders.pop()?.();
    return true;
  }

  /** @type {Decoder["make"]} */
  make(kind, parts, id) {
    switch (kind) {
      case Kind.BUILT_IN:
        return builtInOrStandIn(parts[0]);
      case Kind.RESIDENT:
        return new ROOTS[parts[0]](this.message.buffers[parts[1]]);
      case Kind.STAND_IN:
        // A sloppy function's `this` must be the same value.
        return parts[0] === "global" ? globalObject : newStandIn(trapsOf(id), parts[0]);
      case Kind.PRIVATE_NAME:
        return this.accesses.get(parts[0])?.references[parts[1]];
      case Kind.CLASS_PROTOTYPE:
        return parts[0].prototype;
      case Kind.METHOD: {
        const holder = parts[1] ? parts[0] : parts[0].prototype;
        return Reflect.get(Object(describe(holder, parts[2])), parts[3]);
      }
      case Kind.SHELL: {
        const touch = trapsOf(id);
        const constructor = function () {
          touch();
        };
        return parts[0] ? constructor : () => touch();
      }
      case Kind.INSTANCE:
        return this.makeInstance(parts);
      case Kind.FUNCTION:
        return this.makeFunction(parts, id);
      default:
        return super.make(kind, parts, id);
    }
  }

  /** @param {Function[]} classes those with private names, parents first */
  makeInstance(classes) {
    let object;
    const fields = [];
    for (let i = 0; i !== classes.length; i++) {
      const access = /** @type {Access} */ (this.accesses.get(classes[i]));
      object = stamp(access, object);
      fields.push(access.instance);
    }
    this.privates.set(object, fields);
    return object;
  }

  /** @type {(parts: any[], id: number) => Function} Its script, its parent, and a list's number. */
  makeFunction(parts, id) {
    const [made, bind, access] = this.factories[parts[0]](parts[1], trapsOf(id), helpers);
    this.binders.push(() => bind(this.nodes[parts[2]]));
    if (access) {
      this.accesses.set(made, access);
      this.privates.set(made, [access.statics]);
    }
    return made;
  }
}

module.exports = { CallDecoder };
