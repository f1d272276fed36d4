"use strict";
// Encodes a call in V8: its arguments, its functions, and everything that they have captured.

const { types } = require("node:util");
const { BUILT_IN_PATHS, GLOBALS, Kind, Obstacle, ROOTS } = require("../graph/format");
const { changedKeysOfBuiltIns, isNative, pathOfMethod, sourceOf } = require("./built-ins");
const { readBinding, readScopes } = require("./closures");
const { HostEncoder } = require("./elements");
const { portableOf } = require("./portable");

/** @typedef {import("./closures").Variables} Variables */

/** Reading one takes a good part of a millisecond. */
const MAX_CLOSURES = 2000;
/** The words through which code can come to use a regular expression that is not in its text. */
const MATCHING = ["RegExp", "match", "matchAll", "search"].flatMap((it) => [
  it,
  `String.prototype.${it}`,
]);
const BOUND_SOURCE = "(...rest) => target.call(receiver, ...leading, ...rest)";

/**
 * Functions that this package has made, whose variables are known without the inspector.
 * `mayWrite` overrides what their text suggests, and `scope` serves the functions that they reach.
 * @type {WeakMap<Function, { variables: Variables, mayWrite?: boolean, scope?: Variables }>}
 */
const madeHere = new WeakMap();

/** Stands for a device array that is an argument. In Lateral it is a typed array. */
class Resident {
  /** @param {import("../device-array").Storage} storage */
  constructor(storage) {
    this.storage = storage;
  }
}

/** @param {unknown} value */
const isClass = (value) => typeof value === "function" && /^class\b[^(]/.test(sourceOf(value));

/**
 * The class that has this prototype.
 * @param {object} prototype
 * @returns {Function | undefined}
 */
function classOf(prototype) {
  const owner = Object.getOwnPropertyDescriptor(prototype, "constructor")?.value;
  return isClass(owner) && owner.prototype === prototype ? owner : undefined;
}

class Capture extends HostEncoder {
  /** @type {{ name: string, text: string }[]} What Lateral must evaluate to make the functions. */
  scripts = [];
  /** @type {Set<import("./portable").Portable>} */
  portables = new Set();
  /** Whether the call may change what it is given. */
  mayWrite = false;
  /** @type {string | undefined} Something that would send the call back to V8, if it were reached. */
  trap;
  /** @type {string | undefined} The first of those that assigns to an outer variable. */
  assignment;
  /**
   * The outer variables of each function. They are `isFixed` if this package made it.
   * @type {Map<any, { portable: import("./portable").Portable, variables: Map<string, unknown>, isFixed: boolean }>}
   */
  closures = new Map();
  /** @type {Set<unknown>} The functions that a property or an element holds. */
  members = new Set();
  /** @type {import("../graph/restrictions").ChangedKey[]} What the call does not name, and must not use. */
  changedKeys = [];
  /** @type {Set<unknown>} */
  #variableLists = new Set();
  /** @type {Map<unknown, [Function, boolean, PropertyKey, string]>} Where each class method is. */
  #methods = new Map();
  /** @type {Map<unknown, string>} The variable through which a node was first reached. */
  #labels = new Map();
  /** @type {number[]} */
  #parents = [];
  /** @type {Map<object, boolean>} */
  #privatePrototypes = new Map();
  /** @type {Set<string>} */
  #guessedSources = new Set();
  /** @type {Variables | undefined} */
  #scope;
  #closures = 0;

  /** @param {number} maxNodes how many objects are worth copying */
  constructor(maxNodes = Infinity) {
    super();
    this.maxNodes = maxNodes;
  }

  /**
   * @param {unknown[]} call the function, `this` and the arguments
   * @throws {Obstacle}
   */
  capture(call) {
    let message;
    try {
      message = this.encode(call);
    } catch (error) {
      const what = error instanceof Obstacle ? error.message : `an unreadable value (${error})`;
      throw new Obstacle(`${this.#whereabouts()} ${what}`);
    }
    this.changedKeys = changedKeysOfBuiltIns(this);
    return message;
  }

  /** @param {string} word */
  mentions(word) {
    return this.stringIds.has(word) || [...this.portables].some((it) => it.words.has(word));
  }

  /** No other value leads to `Math`, so otherwise the call names each member that it uses. */
  mayReachAllOfMath() {
    return this.ids.has(ROOTS.Math) || [...this.portables].some((it) => it.passesMath);
  }

  /** Whether the call may match a regular expression. */
  mayMatch() {
    const hasLiteral = [...this.portables].some((it) => it.regExps.length > 0);
    return (
      hasLiteral || this.kinds.includes(Kind.REGEXP) || MATCHING.some((it) => this.mentions(it))
    );
  }

  /** The texts that may be patterns, or parts of them. */
  patterns() {
    const known = this.regExps().map((it) => it.pattern);
    return MATCHING.some((it) => this.mentions(it)) ? [...known, ...this.texts()] : known;
  }

  /** Every string that the call is given, and every name, string and pattern in its code. */
  texts() {
    const words = [...this.portables].flatMap((it) => [...it.words]);
    return [...this.strings, ...words.map(String)];
  }

  mayIgnoreCase() {
    return this.mentions("RegExp") || this.regExps().some((it) => it.flags.includes("i"));
  }

  /** The regular expressions that the call is given, and the literals in its code. */
  regExps() {
    const literals = [...this.portables].flatMap((it) => it.regExps);
    if (!this.kinds.includes(Kind.REGEXP)) return literals;
    /** @type {RegExp[]} */
    const given = this.nodes.filter((_, id) => this.kinds[id] === Kind.REGEXP);
    return [...literals, ...given.map(({ source, flags }) => ({ pattern: source, flags }))];
  }

  mayUseDates() {
    const paths = ["Date", "Date.parse", "Date.prototype"];
    return paths.some((it) => this.mentions(it));
  }

  /** Whether making the call again might give another result. */
  mayVary() {
    const isNamed = ["random", "Math.random", "Date.now"].some((it) => this.mentions(it));
    return isNamed || this.mayUseDates() || this.mayReachAllOfMath();
  }

  #whereabouts() {
    for (let id = this.current; id > 0; id = this.#parents[id]) {
      const label = this.#labels.get(this.nodes[id]);
      if (label) return `\`${label}\` leads to`;
    }
    return "the call has";
  }

  /** @param {unknown} node */
  idOf(node) {
    const id = super.idOf(node);
    if (id > this.maxNodes) throw new Obstacle("so many objects that V8 is quicker than a copy");
    if (typeof node === "function" && this.current > 0) {
      const holder = this.nodes[this.current];
      if (holder !== node.prototype && !this.#variableLists.has(holder)) this.members.add(node);
    }
    if (id === this.#parents.length) this.#parents.push(this.current);
    return id;
  }

  /** @param {any} node */
  writeBirth(node) {
    if (typeof node === "symbol" || BUILT_IN_PATHS.has(node)) {
      // Through a value such as `Object`, code can write without a sign of it in its text.
      if (typeof node === "function" && this.#labels.has(node)) this.mayWrite = true;
      if (node === Function) throw new Obstacle("`Function`, whose code could use any global");
      return super.writeBirth(node);
    }
    if (types.isProxy(node)) throw new Obstacle("a proxy");
    if (typeof node === "function") return this.#writeFunction(node);
    if (node instanceof Resident) {
      return this.bear(Kind.RESIDENT, node.storage.type.name, this.buffers.push(node.storage) - 1);
    }
    if (Buffer.isBuffer(node)) throw new Obstacle("a Buffer; a Uint8Array would do");
    if (types.isArrayBuffer(node) && Reflect.get(node, "resizable")) {
      throw new Obstacle("a resizable ArrayBuffer");
    }
    const owner = classOf(node);
    if (owner) return this.bear(Kind.CLASS_PROTOTYPE, owner);
    if (this.hasPrivateNames(Object.getPrototypeOf(node))) {
      throw new Obstacle("an object with private fields");
    }
    super.writeBirth(node);
  }

  /**
   * Whether objects with this prototype have private fields or methods, which cannot be copied.
   * @param {object | null} prototype
   * @returns {boolean}
   */
  hasPrivateNames(prototype) {
    if (prototype === null || BUILT_IN_PATHS.has(prototype)) return false;
    let has = this.#privatePrototypes.get(prototype);
    if (has === undefined) {
      const owner = classOf(prototype);
      has = owner !== undefined && portableOf(sourceOf(owner)).hasPrivateNames;
      has ||= this.hasPrivateNames(Object.getPrototypeOf(prototype));
      this.#privatePrototypes.set(prototype, has);
    }
    return has;
  }

  /** @param {Function} fn */
  #writeFunction(fn) {
    const method = this.#methods.get(fn);
    if (method) return this.bear(Kind.METHOD, ...method);
    let source = sourceOf(fn);
    let made = madeHere.get(fn);
    if (isNative(fn)) {
      const path = pathOfMethod(fn);
      if (path) {
        this.mayWrite ||= !path.startsWith("Math.");
        return this.bear(Kind.BUILT_IN, path);
      }
      const variables = readBinding(fn);
      if (!variables) throw new Obstacle(`the native function \`${fn.name}\``);
      [source, made] = [BOUND_SOURCE, { variables }];
    }
    const portable = portableOf(source);
    this.portables.add(portable);
    this.#scope ??= made?.scope;
    if (portable.isClass) this.#noteMethods(fn, portable.methods);

    const scopes = made ? [made.variables] : this.#scopesOf(fn, source, portable.names);
    const variables = new Map();
    const missing = new Map();
    for (const name of portable.names) {
      const { value, problem } = lookUp(name, scopes, made !== undefined || name === "this");
      if (name === portable.ownName) {
        // The text does not tell a declaration, whose name can get a new value, from an expression.
        if (value === fn || problem === "is not defined") continue;
        throw new Obstacle(`two functions that are called \`${name}\``);
      }
      if (problem) missing.set(name, `a use of \`${name}\`, which ${problem}`);
      else if (!GLOBALS.includes(name) || !Object.is(value, ROOTS[name])) {
        variables.set(name, value);
        if (!this.#labels.has(value)) this.#labels.set(value, name);
      }
    }
    const { text, mayWrite, traps } = portable.factory([...variables.keys()], missing);
    // A method or an export may never be called, but a function that is named or passed will be.
    const isCalled = this.#labels.has(fn) || this.#parents[this.current] === 0;
    const likely = traps.find((trap) => isCalled && trap.isLikely);
    if (likely) throw new Obstacle(likely.what);
    this.trap ??= traps[0]?.what;
    this.assignment ??= portable.assignments.values().next().value;
    const isFixed = made !== undefined || scopes[0] === this.#scope;
    this.closures.set(fn, { portable, variables: variablesIn(scopes, portable.names), isFixed });
    this.mayWrite ||= made?.mayWrite ?? mayWrite;
    const name = Object.getOwnPropertyDescriptor(fn, "name")?.value;
    const script = this.scripts.push({ name: typeof name === "string" ? name : "", text }) - 1;
    const parent = portable.isClass ? Object.getPrototypeOf(fn) : undefined;
    const values = [...variables.values()];
    this.#variableLists.add(values);
    this.bear(Kind.FUNCTION, script, parent, values);
  }

  /**
   * @param {Function} fn
   * @param {string} source
   * @param {string[]} names
   */
  #scopesOf(fn, source, names) {
    if (names.length === 0) return [];
    if (++this.#closures > MAX_CLOSURES) throw new Obstacle(`over ${MAX_CLOSURES} closures`);
    const scopes = readScopes(fn);
    if (scopes) return scopes;
    if (!this.#scope) throw new Obstacle("variables that cannot be read; list them in `scope`");
    if (this.#guessedSources.has(source) && names.some((name) => !GLOBALS.includes(name))) {
      throw new Obstacle("closures with the same text, which one `scope` cannot serve");
    }
    this.#guessedSources.add(source);
    return [this.#scope];
  }

  /**
   * Notes the methods that are still the ones in the class's text.
   * @param {Function} owner
   * @param {import("./portable").Method[]} methods
   */
  #noteMethods(owner, methods) {
    if (classOf(owner.prototype) !== owner) throw new Obstacle("a class with another constructor");
    for (const { isStatic, key, slot, source } of methods) {
      const fn = Object.getOwnPropertyDescriptor(isStatic ? owner : owner.prototype, key)?.[slot];
      if (typeof fn === "function" && source.replace(/^static\s+/, "") === sourceOf(fn)) {
        this.#methods.set(fn, [owner, isStatic, key, slot]);
      }
    }
  }
}

/**
 * The value of an outer variable, or why Lateral cannot have it.
 * @param {string} name
 * @param {Variables[]} scopes
 * @param {boolean} isInitialised whether that is known
 * @returns {{ value?: unknown, problem?: string }}
 */
function lookUp(name, scopes, isInitialised) {
  const holder = scopes.find((scope) => Object.hasOwn(scope, name)) ?? globalThis;
  const found = Object.getOwnPropertyDescriptor(holder, name);
  if (!found && name === "this") throw new Obstacle("an arrow's `this`; pass it in `scope`");
  if (!found) return { problem: "is not defined" };
  const { value, enumerable } = found;
  const isNodes =
    !("value" in found) || (holder === globalThis && !enumerable && !GLOBALS.includes(name));
  if (isNodes || (name === "require" && value?.resolve)) return { problem: "only node has" };
  if (value === undefined && !isInitialised)
    return { problem: "is undefined or not yet initialised" };
  return { value };
}

/**
 * The values of those of the names that are variables, and not node's own globals.
 * @param {Variables[]} scopes
 * @param {string[]} names
 */
function variablesIn(scopes, names) {
  /** @type {Map<string, unknown>} */
  const variables = new Map();
  for (const name of names) {
    const holder = scopes.find((scope) => Object.hasOwn(scope, name));
    const found = Object.getOwnPropertyDescriptor(holder ?? globalThis, name);
    if (found?.writable && (holder || found.enumerable)) variables.set(name, found.value);
  }
  return variables;
}

/** @type {(fn: Function, names: string[]) => Map<string, unknown>} */
const variablesOf = (fn, names) => variablesIn((names.length > 0 && readScopes(fn)) || [], names);

module.exports = { Capture, Resident, madeHere, variablesOf };
