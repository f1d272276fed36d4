"use strict";
// Encodes a call in V8: its arguments, its functions, and everything that they have captured.

const { types } = require("node:util");
const { Bytes } = require("../bytes");
const { Encoder } = require("../graph/encoder");
const { BUILT_IN_PATHS, Kind, Obstacle, Tag } = require("../graph/format");
const { isNative, pathOfMethod, rootOf, sourceOf } = require("./built-ins");
const { releaseDebugger } = require("./frames");
const { Functions, madeHere } = require("./functions");
const { Screen, classOf, keptInV8, privateClassOf } = require("./opaque");
const { realm } = require("./realm");
const { Uses } = require("./uses");

const NODES_PER_LOOK = 512;

/** Stands for a device array that is an argument. In Lateral it is a typed array. */
class Resident {
  /** @param {import("../device-array").Storage} storage */
  constructor(storage) {
    this.storage = storage;
  }
}

/** A capture has run out of its allowance. */
class TooCostly extends Obstacle {}

/** Stands for a private name that a function uses away from its class. */
class PrivateName {
  /** @type {(owner: Function, name: string) => PrivateName} */
  static of = (owner, name) => Object.assign(new PrivateName(), { parts: [owner, name] });
  /** @type {unknown[]} */
  parts = [];
}

class Capture extends Encoder {
  /** @type {{ name: string, text: string }[]} What Lateral must evaluate to make the functions. */
  scripts = [];
  /** Whether the call may change what it is given. */
  mayWrite = false;
  /** @type {Map<number, import("./factory").Gap>} Why each stand-in or shell is one. */
  gaps = new Map();
  /** @type {Map<unknown, import("./variables").Closure>} */
  closures = new Map();
  /** @type {import("./variables").Cell[]} */
  cells = [];
  /** @type {Set<unknown>} The functions that a property or an element holds. */
  members = new Set();
  /** @type {Set<string>} The globals that lead to the built-ins among its nodes. */
  builtInRoots = new Set();
  /** Whether a stand-in is for a typed array or a `DataView`. */
  hasHiddenView = false;
  /** @type {Uses | undefined} */
  #uses;
  /** @type {Bytes | undefined} */
  #bytes;
  #screen = new Screen();
  /** @type {Map<string, number>} */
  #keyIds = new Map();
  #functions;
  #deadline;

  /** @param {import("./selection").Appetite} appetite */
  constructor(appetite) {
    super(realm);
    this.appetite = appetite;
    this.#deadline = performance.now() + appetite.allowanceMs;
    this.#functions = new Functions(this, PrivateName.of);
  }

  get uses() {
    return (this.#uses ??= new Uses(this));
  }

  get bytes() {
    return (this.#bytes ??= new Bytes(this));
  }

  /** Whether the call may come to something that only V8 can do. */
  get hasGaps() {
    return this.gaps.size > 0 || [...this.closures.values()].some((it) => it.factory?.traps.length);
  }

  /** @type {(node: unknown) => string | undefined} A path for messages, where no variable gives one. */
  pathOf = () => undefined;

  /**
   * @param {unknown[]} call the function, `this` and the arguments
   * @throws {Obstacle}
   */
  capture(call) {
    this.idOf(call);
    try {
      do this.#writeAll();
      while (this.#functions.takeNext());
      this.#functions.finish();
    } finally {
      releaseDebugger();
    }
    this.writeSome(Infinity);
    return this.toMessage();
  }

  #writeAll() {
    while (!this.writeSome(NODES_PER_LOOK)) {
      if (performance.now() > this.#deadline) throw new TooCostly("it takes too long to copy");
    }
  }

  /** @type {Encoder["idOfFunction"]} */
  idOfFunction(fn, key) {
    const holder = this.nodes[this.current];
    const isMember = this.current > 0 && key !== "constructor" && !this.#functions.isList(holder);
    if (isMember) this.members.add(fn);
    this.#functions.noteReference(fn, key, holder);
    return this.idOf(fn);
  }

  /** @param {PropertyKey} key Keys are numbered apart, so that `stringIds` tells what is a value. */
  writeKey(key) {
    if (typeof key !== "string") return super.writeKey(key);
    if (!this.#keyIds.has(key)) this.#keyIds.set(key, this.strings.push(key) - 1);
    this.writeTagged(Tag.STRING, Number(this.#keyIds.get(key)));
  }

  /** @type {Encoder["writeValue"]} A function's name counts as a key. */
  writeValue(value, key) {
    const isName = key === "name" && typeof this.nodes[this.current] === "function";
    if (isName && typeof value === "string") this.writeKey(value);
    else super.writeValue(value, key);
  }

  /** @param {number} id */
  writeNode(id) {
    try {
      super.writeNode(id);
    } catch (error) {
      const node = this.nodes[id];
      const what = error instanceof Obstacle ? error.message : `an unreadable value (${error})`;
      this.gaps.set(id, { what });
      this.hasHiddenView ||= ArrayBuffer.isView(node);
      this.bear(Kind.STAND_IN, [typeOf(node)]);
    }
  }

  /** @param {any} node */
  writeBirth(node) {
    if (typeof node === "symbol") return super.writeBirth(node);
    if (keptInV8.has(node)) throw new Obstacle(keptInV8.get(node));
    const path = BUILT_IN_PATHS.get(node) ?? (typeof node === "function" && pathOfMethod(node));
    if (path) return this.#writeBuiltIn(node, path);
    if (types.isProxy(node)) throw new Obstacle("a proxy");
    if (typeof node === "function") return this.#writeFunction(node);
    if (node instanceof PrivateName) return this.bear(Kind.PRIVATE_NAME, node.parts);
    if (node instanceof Resident) {
      const { storage } = node;
      return this.bear(Kind.RESIDENT, [storage.type.name, this.buffers.push(storage) - 1]);
    }
    const owner = classOf(node);
    if (owner) {
      // This throws if the class will be a stand-in, which has no prototype to give.
      privateClassOf(owner);
      return this.bearQuietly(Kind.CLASS_PROTOTYPE, [owner]);
    }
    const classes = this.#screen.pass(node);
    if (classes.length > 0) this.bearQuietly(Kind.INSTANCE, classes);
    else super.writeBirth(node);
  }

  /** @type {Encoder["bear"]} The functions among the parts do not count as used. */
  bearQuietly(kind, parts = []) {
    this.bear(kind);
    this.tape[this.size - 1] = parts.length;
    for (const part of parts) {
      if (typeof part === "function") this.writeTagged(Tag.NODE, this.idOf(part));
      else this.writeValue(part);
    }
  }

  /** @type {(node: object, path: string) => void} */
  #writeBuiltIn(node, path) {
    if (!BUILT_IN_PATHS.has(node)) this.mayWrite ||= !path.startsWith("Math.");
    this.builtInRoots.add(rootOf(path));
    this.bear(Kind.BUILT_IN, [path]);
  }

  /** @param {Function} fn Its birth is written last, when it is known whether its code goes too. */
  #writeFunction(fn) {
    if (types.isAsyncFunction(fn)) throw new Obstacle("an async function");
    const isBound = isNative(fn);
    const name = Object.getOwnPropertyDescriptor(fn, "name")?.value;
    if (isBound && !String(name).startsWith("bound ")) throw new Obstacle("a native function");
    const isOpen = this.#functions.add(fn, this.current, sourceOf(fn), isBound);
    this.kinds[this.current] = isOpen ? Kind.SHELL : Kind.STAND_IN;
  }
}

/** @param {unknown} node */
function typeOf(node) {
  if (node === globalThis) return "global";
  try {
    return Array.isArray(node) ? "array" : typeof node;
  } catch {
    // A revoked proxy cannot say.
    return typeof node;
  }
}

module.exports = { Capture, Resident, TooCostly, madeHere };
