"use strict";
// The outer variables of the functions that a call takes with it.

const { GLOBALS, Obstacle, ROOTS } = require("../graph/format");
const { isSharedGlobal } = require("./built-ins");
const { describeVariable, holderOf, moduleScopes, readScopes } = require("./closures");
const { handlesOf } = require("./frames");
const { HOST } = require("./node-code");
const { modeOf } = require("./strictness");

/** @typedef {import("./closures").Variables} Variables */
/** @typedef {import("./factory").Gap} Gap */
/** @typedef {import("./portable").Portable} Portable */

/** What a call wants when it has come to a variable that only the debugger can settle. */
const FRAMES = "\0frames";
const ONLY_HOST = `only ${HOST} has`;

/**
 * A variable that the call may assign. Its copies share `box`, which crosses as any object does.
 * @typedef {{ box: { value: unknown }, first: unknown, name: string, handle: import("./frames").Handle }} Cell
 */

class Closure {
  /** @type {Map<string, unknown>} What its copy gets. */
  sent = new Map();
  /** @type {Map<string, Gap & { type?: string }>} */
  missing = new Map();
  /** @type {Map<string, Gap>} */
  readOnly = new Map();
  /** @type {Map<string, Cell>} */
  cells = new Map();
  /** @type {import("./factory").Factory | undefined} */
  factory;

  /**
   * @param {Function} fn
   * @param {Portable} portable
   * @param {Variables[]} scopes
   * @param {boolean} isFixed whether the scopes are this package's own, which nothing changes
   * @param {boolean} [isOfClass] whether its text is inside a class
   */
  constructor(fn, portable, scopes, isFixed, isOfClass = false) {
    this.fn = fn;
    this.portable = portable;
    this.scopes = scopes;
    this.isFixed = isFixed;
    /** @type {import("./strictness").Mode} */
    this.mode = isOfClass ? "strict" : modeOf(fn, portable.parsed, scopes);
    /** The values of the program's variables, when they were read. */
    this.variables = variablesIn(scopes, portable.names);
    if (this.mode !== "strict" && portable.sloppyMeaning)
      throw new Obstacle(portable.sloppyMeaning);
  }

  /**
   * @param {(name: string) => boolean} isWorthAsking whether to ask the debugger of a variable
   * @throws {Obstacle}
   */
  read(isWorthAsking) {
    const { fn, portable, scopes } = this;
    const doubtful = [];
    for (const name of portable.names) {
      const holder = holderOf(scopes, name);
      const found = describeVariable(holder ?? globalThis, name);
      if (name === portable.ownName) {
        // The text does not tell a declaration, whose name can get a new value, from an expression.
        if (!holder || found?.value === fn) continue;
        throw new Obstacle(`one of two functions that are called \`${name}\``);
      }
      if (name === "this" && !holder) doubtful.push(name);
      else if (!holder) this.#readGlobal(name, found);
      else if (name === "require" && found?.value?.resolve) this.#lack(name, ONLY_HOST, "function");
      else if (found?.value !== undefined || this.isFixed) this.#send(name, found?.value);
      else doubtful.push(name);
    }
    const needsAnswers = doubtful.includes("this") || doubtful.some(isWorthAsking);
    const asked = [...doubtful, ...[...portable.assigned].filter((it) => this.sent.has(it))];
    const handles = needsAnswers && !this.isFixed ? handlesOf(fn, portable, asked) : undefined;
    for (const name of doubtful) this.#settle(name, handles?.get(name), needsAnswers);
  }

  /** @type {(name: string, value: unknown) => void} */
  #send(name, value) {
    const isBuiltIn = GLOBALS.includes(name) && Object.is(value, ROOTS[name]);
    if (!isBuiltIn || this.portable.assigned.has(name)) this.sent.set(name, value);
  }

  /** @type {(name: string, why: string, type?: string, want?: string) => void} */
  #lack(name, why, type, want) {
    this.missing.set(name, { what: `a use of \`${name}\`, which ${why}`, type, want });
  }

  /** @type {(name: string, found: PropertyDescriptor | undefined) => void} */
  #readGlobal(name, found) {
    if (!found) this.#lack(name, "is not defined", name in globalThis ? undefined : "undefined");
    else if (isSharedGlobal(name)) this.#send(name, ROOTS[name]);
    else if (!("value" in found))
      this.#lack(name, ONLY_HOST, name === "process" ? "object" : undefined);
    else if (found.enumerable || GLOBALS.includes(name)) this.#send(name, found.value);
    else this.#lack(name, ONLY_HOST, typeof found.value);
  }

  /** @type {(name: string, handle: import("./frames").Handle | undefined, hasAsked: boolean) => void} */
  #settle(name, handle, hasAsked) {
    if (!handle && name === "this")
      throw new Obstacle("an arrow whose `this` cannot be read; pass it in `scope`");
    if (!handle) {
      return this.#lack(
        name,
        "is undefined or not yet initialised",
        undefined,
        hasAsked ? undefined : FRAMES,
      );
    }
    try {
      this.sent.set(name, handle.get());
      if (name === "this") this.variables.set(name, handle.get());
    } catch {
      if (name === "this") throw new Obstacle("an arrow whose `this` is not yet initialised");
      this.#lack(name, "is not yet initialised");
    }
  }

  /** @returns {import("./factory").Bindings} */
  bindings() {
    const [variables, cells] = [[...this.sent.keys()], [...this.cells.keys()]];
    return {
      variables,
      cells,
      missing: [...this.missing],
      readOnly: [...this.readOnly],
      mode: this.mode,
    };
  }
}

/**
 * Who else has the variable. Nothing names a scope, so this assigns it a mark and looks for that.
 * @param {Cell} cell
 * @param {Closure[]} closures
 * @param {object[]} namespaces of ES modules
 * @returns {[Closure, string][] | undefined} `undefined` if not all of them can share a box
 */
function holdersOf({ name, first, handle }, closures, namespaces) {
  /** @type {(closure: Closure, other: string) => boolean} */
  const mayBeIt = ({ scopes }, other) =>
    other === name || scopes.some((it) => moduleScopes.has(it) && describeVariable(it, other));
  const suspects = closures.flatMap((closure) =>
    [...(closure.isFixed ? [] : closure.variables)]
      .filter(([other, value]) => Object.is(value, first) && mayBeIt(closure, other))
      .map(([other]) => /** @type {[Closure, string]} */ ([closure, other])),
  );
  const mark = Symbol();
  try {
    handle.set(mark);
    if (handle.get() !== mark || namespaces.some((it) => Object.values(it).includes(mark)))
      return undefined;
    const holders = suspects.filter(
      ([{ fn }, other]) => variablesOf(fn, [other]).get(other) === mark,
    );
    return holders.every(([it, other]) => it.sent.has(other) || it.missing.has(other))
      ? holders
      : undefined;
  } catch {
    // It is a constant.
    return undefined;
  } finally {
    if (handle.get() === mark) handle.set(first);
  }
}

/**
 * Gives each variable that is assigned a box, or else a trap.
 * @param {Closure[]} closures
 * @param {object[]} namespaces
 * @param {(closure: Closure, name: string) => boolean} isWorthAsking
 */
function shareCells(closures, namespaces, isWorthAsking) {
  /** @type {Cell[]} */
  const cells = [];
  const assignments = closures.flatMap((closure) =>
    [...closure.portable.assigned].map((name) => ({ closure, name })),
  );
  for (const { closure, name } of assignments) {
    const { fn, portable, sent } = closure;
    if (closure.cells.has(name) || !sent.has(name) || !isWorthAsking(closure, name)) continue;
    // One visit serves all of a function's variables.
    const names = [...portable.assigned].filter((it) => sent.has(it));
    const handle = closure.isFixed ? undefined : handlesOf(fn, portable, names)?.get(name);
    const first = sent.get(name);
    const cell = handle && { box: { value: first }, first, name, handle };
    const holders = cell && holdersOf(cell, closures, namespaces);
    if (!holders?.some(([it]) => it === closure)) continue;
    cells.push(/** @type {Cell} */ (cell));
    for (const [it, other] of holders) {
      it.cells.set(other, /** @type {Cell} */ (cell));
      it.sent.set(other, first);
      it.missing.delete(other);
    }
  }
  for (const { closure, name } of assignments) {
    if (closure.cells.has(name)) continue;
    const what = `an assignment to the outer variable \`${name}\`, which cannot be copied back`;
    closure.readOnly.set(name, { what, want: isWorthAsking(closure, name) ? undefined : FRAMES });
  }
  return cells;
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
    const holder = holderOf(scopes, name);
    const found = describeVariable(holder ?? globalThis, name);
    if (holder || (found?.writable && found.enumerable)) variables.set(name, found?.value);
  }
  return variables;
}

/** @type {(fn: Function, names: string[]) => Map<string, unknown>} */
const variablesOf = (fn, names) => variablesIn((names.length > 0 && readScopes(fn)) || [], names);

module.exports = { Closure, FRAMES, shareCells, variablesOf };
