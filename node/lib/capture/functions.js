"use strict";
// The functions of a capture: which of them go with their code, and with what variables.

const { types } = require("node:util");
const { BUILT_IN_PATHS, Kind, Obstacle, tagOf } = require("../graph/format");
const { sourceOf } = require("./built-ins");
const { isAmbient, readBinding, readScopes } = require("./closures");
const { factoryOf } = require("./factory");
const { isOfNode } = require("./node-code");
const { classOf, isClass, portableOfClass, privateClassOf } = require("./opaque");
const { portableOf } = require("./portable");
const { privateFields } = require("./realm");
const { isSureToUse } = require("./reasons");
const { Selection } = require("./selection");
const { Closure, FRAMES, shareCells } = require("./variables");

/** @typedef {import("./closures").Variables} Variables */
/** @typedef {import("./portable").Portable} Portable */

const BOUND_SOURCE = "(...rest) => target.call(receiver, ...leading, ...rest)";
const MAX_SPARE_VISITS = 6;

/**
 * Functions that this package has made, whose variables are known without the inspector.
 * `mayWrite` overrides what their text suggests, and `scope` serves the functions that they reach.
 * @type {WeakMap<Function, { variables: Variables, mayWrite?: boolean, scope?: Variables }>}
 */
const madeHere = new WeakMap();

class Functions {
  #capture;
  #selection;
  #privateName;
  /** @type {Map<unknown, [Function, boolean, PropertyKey, string]>} Where each class method is. */
  #methods = new Map();
  /** @type {Map<unknown, object>} The first object that was seen to hold each. */
  #holders = new Map();
  /** @type {Set<unknown>} The lists of variables' values. */
  #lists = new Set();
  /** @type {Set<Function>} Those that the call is all but sure to reach. */
  #called = new Set();
  /** @type {Set<Closure>} Those that the debugger enters in case they are needed. */
  #visited = new Set();
  /** @type {Set<Function>} */
  #constructors = new Set();
  /** @type {Set<number>} The functions that go as stand-ins, unless they are opened. */
  #closed = new Set();
  /** @type {Function[]} The classes with private names that are still to be taken. */
  #forced = [];
  /** @type {Set<string>} */
  #guessedSources = new Set();
  /** @type {Variables | undefined} */
  #scope;

  /**
   * @param {import("./capture").Capture} capture
   * @param {(owner: Function, name: string) => object} privateName
   */
  constructor(capture, privateName) {
    this.#capture = capture;
    this.#selection = new Selection(capture.appetite);
    this.#privateName = privateName;
    this.#scope = capture.appetite.scope;
  }

  /** @param {unknown} node */
  isList(node) {
    return this.#lists.has(node);
  }

  /** @type {(fn: Function, key: PropertyKey | undefined, holder: object) => void} */
  noteReference(fn, key, holder) {
    if (key !== undefined && !this.#holders.has(fn)) this.#holders.set(fn, holder);
    if (key === "constructor") this.#constructors.add(fn);
    this.#selection.noteReference(fn, key);
  }

  /**
   * Says whether its properties go too. Those of a function that no code names can wait.
   * @type {(fn: Function, id: number, source: string, isBound: boolean) => boolean}
   */
  add(fn, id, source, isBound) {
    const text = isBound ? undefined : privateClassOf(fn);
    if (text) {
      privateFields.set(fn, text.staticFields);
      this.#forced.push(fn);
    }
    const isSure = this.#capture.parents[id] === 0 || madeHere.has(fn);
    this.#selection.add(fn, id, isBound ? BOUND_SOURCE : source, isBound, isSure);
    const isKnown = this.#methods.has(fn) || this.#constructors.has(fn) || isClass(fn);
    if (isSure || isKnown || this.#selection.isNamed(fn)) return true;
    this.#closed.add(id);
    return false;
  }

  /** @param {number | undefined} id of a function whose properties must go after all */
  #open(id) {
    const capture = this.#capture;
    if (id === undefined || !this.#closed.delete(id)) return;
    capture.kinds[(capture.current = id)] = Kind.SHELL;
    capture.writeState(id);
  }

  /** Says whether there was anything left to do. */
  takeNext() {
    if (!this.#selection.hasLikely)
      this.#selection.noteData((key) => this.#capture.stringIds.has(key));
    const named = this.#selection.newlyNamed.splice(0);
    for (const { id } of named) this.#open(id);
    if (named.length > 0) return true;
    // Only its own text can make an instance of a class with private names, or hold its statics.
    const candidate = this.#nextWithPrivates() ?? this.#selection.next();
    if (candidate) this.#take(candidate);
    return candidate !== undefined;
  }

  #nextWithPrivates() {
    const candidate = this.#selection.candidates.get(/** @type {Function} */ (this.#forced.pop()));
    if (candidate) candidate.isTaken = true;
    return candidate;
  }

  /** @param {import("./selection").Candidate} candidate */
  #take({ id, source }) {
    const capture = this.#capture;
    const fn = capture.nodes[id];
    if (this.#methods.has(fn) || capture.closures.has(fn) || capture.gaps.has(id)) return;
    try {
      this.#open(id);
      if (isOfNode(fn)) throw new Obstacle("one of node's functions");
      const portable = isClass(fn) ? portableOfClass(fn) : portableOf(source);
      if (portable.usesSuper) return this.#takeClassOf(fn, portable);
      const closure = this.#closureOf(fn, portable, source === BOUND_SOURCE);
      if (!this.#selection.isGuessing) this.#called.add(fn);
      closure.read((name) => this.#isWorthAsking(closure, name));
      if (portable.asClass) this.#noteMethods(fn, portable.asClass.methods);
      capture.closures.set(fn, closure);
      capture.current = id;
      for (const value of closure.sent.values()) this.#follow(value);
      this.#selection.noteKeys(portable.keys);
    } catch (error) {
      if (!(error instanceof Obstacle) || privateFields.has(fn)) throw error;
      capture.gaps.set(id, { what: error.message });
    }
  }

  /** @param {any} value of a variable */
  #follow(value) {
    if (typeof value === "string") this.#capture.stringId(value);
    if (Object(value) === value || typeof value === "symbol") this.#capture.idOf(value);
    if (typeof value !== "function") return;
    this.#selection.noteReference(value);
    // Through a value such as `Object`, code can write without a sign of it in its text.
    if (BUILT_IN_PATHS.has(value)) this.#capture.mayWrite = true;
  }

  /** @type {(closure: Closure, name: string) => boolean} The debugger takes tens of milliseconds. */
  #isWorthAsking(closure, name) {
    const { isGreedy, isThorough, wanted } = this.#capture.appetite;
    if (isGreedy || wanted.has(FRAMES) || this.#visited.has(closure)) return true;
    if (this.#called.has(closure.fn) && isSureToUse(closure, name)) return true;
    if (!isThorough || this.#visited.size === MAX_SPARE_VISITS) return false;
    return this.#visited.add(closure).has(closure);
  }

  /** @type {(method: Function, portable: Portable) => Function | undefined} The one that has its text. */
  #classOfMethod(method, { source }) {
    const holder = this.#holders.get(method) ?? {};
    const owner = isClass(holder) ? /** @type {Function} */ (holder) : classOf(holder);
    return owner && sourceOf(owner).includes(source) ? owner : undefined;
  }

  /** @type {(method: Function, portable: Portable) => void} For one that uses `super`. */
  #takeClassOf(method, portable) {
    const owner = this.#classOfMethod(method, portable);
    const candidate = owner && this.#selection.candidates.get(owner);
    if (candidate) this.#take(candidate);
    if (!this.#methods.has(method))
      throw new Obstacle("a method that uses `super`, away from its class");
  }

  /** @type {(fn: Function, portable: import("./portable").Portable, isBound: boolean) => Closure} */
  #closureOf(fn, portable, isBound) {
    const made = isBound ? readBinding(fn) : madeHere.get(fn)?.variables;
    if (isBound && !made) throw new Obstacle("a native function");
    this.#scope ??= madeHere.get(fn)?.scope;
    if (made) return new Closure(fn, portable, [made], true);
    const scopes = portable.names.length > 0 ? readScopes(fn) : [];
    if (!scopes) return new Closure(fn, portable, [this.#guessScope(portable)], true);
    return new Closure(
      fn,
      portable,
      scopes,
      false,
      this.#classOfMethod(fn, portable) !== undefined,
    );
  }

  /** @param {import("./portable").Portable} portable */
  #guessScope({ source, names, ownName }) {
    const own = names.filter((name) => name !== ownName && !isAmbient(name));
    const missing = own.filter((name) => !Object.hasOwn(this.#scope ?? {}, name));
    if (!this.#scope || missing.length > 0) {
      const list = missing.map((name) => `\`${name}\``).join(", ") || "them";
      throw new Obstacle(`a function whose variables cannot be read; list ${list} in \`scope\``);
    }
    if (this.#guessedSources.has(source) && own.length > 0) {
      throw new Obstacle("one of the closures with the same text, which one `scope` cannot serve");
    }
    this.#guessedSources.add(source);
    return this.#scope;
  }

  /**
   * Notes the methods that are still the ones in the class's text.
   * @param {Function} owner
   * @param {import("./classes").Method[]} methods
   */
  #noteMethods(owner, methods) {
    if (classOf(owner.prototype) !== owner) throw new Obstacle("a class with another constructor");
    for (const { isStatic, key, slot, source } of methods) {
      const fn = Object.getOwnPropertyDescriptor(isStatic ? owner : owner.prototype, key)?.[slot];
      if (typeof fn === "function" && !this.#capture.closures.has(fn) && source === sourceOf(fn)) {
        this.#methods.set(fn, [owner, isStatic, key, slot]);
        this.#open(this.#capture.ids.get(fn));
      }
    }
  }

  /** Writes the birth of every function. */
  finish() {
    const capture = this.#capture;
    const closures = [...capture.closures.values()];
    const namespaces = closures.some((it) => it.portable.assigned.size > 0)
      ? namespacesOf(capture)
      : [];
    capture.cells = shareCells(closures, namespaces, (it, name) => this.#isWorthAsking(it, name));
    for (const [fn, { id, source }] of this.#selection.candidates) {
      if (capture.kinds[id] === Kind.STAND_IN && !this.#closed.has(id)) continue;
      capture.current = id;
      const [closure, method] = [capture.closures.get(fn), this.#methods.get(fn)];
      if (closure) this.#bear(closure);
      else if (method) capture.bearQuietly(Kind.METHOD, method);
      else {
        if (!capture.gaps.has(id))
          capture.gaps.set(id, { what: "a function that was left out", want: source });
        const isConstructor = Object.hasOwn(fn, "prototype") && tagOf(fn) !== "GeneratorFunction";
        if (this.#closed.has(id)) capture.bear(Kind.STAND_IN, ["function"]);
        else capture.bear(Kind.SHELL, [isConstructor]);
      }
      if (method && !closure) capture.gaps.delete(id);
    }
  }

  /** @param {Closure} closure */
  #bear(closure) {
    const capture = this.#capture;
    const { fn, portable, sent, cells } = closure;
    for (const name of portable.outerPrivates) {
      const owners = [...capture.closures.values()].filter(
        (it) => it.portable.asClass?.declares(name) && sourceOf(it.fn).includes(portable.source),
      );
      if (owners.length === 1) sent.set(name, this.#privateName(owners[0].fn, name));
    }
    const { text, mayWrite } = (closure.factory = factoryOf(portable, closure.bindings()));
    capture.mayWrite ||= madeHere.get(fn)?.mayWrite ?? mayWrite;
    const name = Object.getOwnPropertyDescriptor(fn, "name")?.value;
    const script = capture.scripts.push({ name: typeof name === "string" ? name : "", text }) - 1;
    const values = [...sent].map(([it, value]) => cells.get(it)?.box ?? value);
    this.#lists.add(values);
    let parent = portable.asClass && Object.getPrototypeOf(fn);
    // Any constructor will do for a class to extend, since its state then sets its prototypes.
    if (parent && !capture.closures.get(parent)?.portable.asClass) parent = Object;
    capture.bearQuietly(Kind.FUNCTION, [script, parent, capture.idOf(values)]);
  }
}

/** @param {import("./capture").Capture} capture */
const namespacesOf = ({ nodes, kinds }) =>
  nodes.filter((node, id) => kinds[id] === Kind.OBJECT && types.isModuleNamespaceObject(node));

module.exports = { Functions, madeHere };
