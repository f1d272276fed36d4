"use strict";
// Reads a kernel and the functions that were added to it, and finds what they use from outside.

const acorn = require("acorn");
const { sourceOf } = require("../capture/built-ins");
const { readScopes } = require("../capture/closures");
const { mayWrite } = require("../capture/effects");
const {
  isTarget,
  memberName,
  memberOf,
  ownerOfThis,
  parseFunction,
  print,
} = require("../capture/syntax");
const { GLOBALS } = require("../graph/format");
const { randomUses } = require("./random");

/**
 * @typedef {import("../capture/syntax").Node} Node
 * @typedef {Function | string} Code
 * @typedef {{ name?: string, source: Code, slot?: number }} Added `slot` is its output in a kernel map
 * @typedef {object} Source
 * @property {import("../capture/syntax").Parsed} parsed
 * @property {string} name
 * @property {Function | undefined} fn
 * @property {number | undefined} slot
 * @typedef {object} Port a value that the program is given on each call
 * @property {"argument" | "constant" | "variable"} from
 * @property {string | number} key
 * @property {Node[]} uses
 * @property {number | undefined} indexes how many follow each use, if it is only read in that way
 * @property {Function[]} [owners] the functions that have captured the variable
 */

const CELL_PROPERTIES = new Set(["thread", "output", "constants", "color"]);

/**
 * @param {Added} added
 * @returns {Source}
 */
function readSource({ name, source, slot }) {
  const fn = typeof source === "function" ? source : undefined;
  let parsed;
  try {
    parsed = parseFunction(fn ? sourceOf(fn) : String(source));
  } catch (error) {
    const problem = /** @type {Error} */ (error).message;
    const message = `${name ?? "A kernel's function"} must be JavaScript, and not GLSL or other`;
    throw new TypeError(`${message} ${problem}`, { cause: error });
  }
  return { parsed, fn, slot, name: name ?? parsed.root.id?.name ?? fn?.name ?? "" };
}

/**
 * A transpiler writes a call of an imported `f` as `(0, _module.f)(…)`. This gives such a call back
 * to the added function of that name.
 * @param {Source} source
 * @param {Set<string>} addedNames
 * @returns {Source}
 */
function withoutImports(source, addedNames) {
  const { text, root, nodes, scopes, free } = source.parsed;
  /** @type {(node: Node) => string | undefined} */
  const replace = (node) => {
    if (node.type !== "SequenceExpression" || node.parent.callee !== node) return undefined;
    const [zero, member, ...others] = node.expressions;
    const name = memberName(member);
    if (zero.value !== 0 || others.length > 0 || !name || !addedNames.has(name)) return undefined;
    const isOuter = free.some((use) => use.identifier === member.object);
    const isHidden = scopes.scopes.some((scope) => scope.set.has(name));
    return isOuter && !isHidden && !GLOBALS.includes(member.object.name) ? name : undefined;
  };
  if (!nodes.some(replace)) return source;
  const printed = print(text, root, replace);
  // The node of a method starts at its parameters.
  return {
    ...source,
    parsed: parseFunction(source.parsed.isMethod ? `function ${printed}` : printed),
  };
}

/**
 * The functions that a piece of JavaScript declares.
 * @param {string} text
 * @returns {Added[]}
 */
const declaredIn = (text) =>
  acorn.parse(text, { ecmaVersion: "latest" }).body.map(({ start, end }) => ({
    source: text.slice(start, end),
  }));

/**
 * Whether it is the `this` that gpu.js gives to a kernel, and to every function that a kernel calls.
 * @param {Node} node
 * @param {Node} root
 */
function isCell(node, root) {
  if (node.type !== "ThisExpression") return false;
  const owner = ownerOfThis(node) ?? root;
  if (owner === root) return true;
  const isMember = /^(Method|Property|ClassBody)/.test(owner.parent.type);
  return !isMember && CELL_PROPERTIES.has(memberName(memberOf(node)) ?? "");
}

/**
 * The nodes `a[i]`, `a[i][j]` and so on, of which `use` is the `a`.
 * @param {Node} use
 */
function indexingOf(use) {
  const chain = [];
  for (let it = memberOf(use); it?.computed && !it.optional; it = memberOf(it)) {
    if (typeof it.property.value === "string") break;
    chain.push(it);
  }
  return chain;
}

/** @param {Node[]} uses */
function countIndexes(uses) {
  const chains = uses.map(indexingOf);
  const count = chains[0]?.length;
  const isRead = (/** @type {Node[]} */ chain) => chain.length === count && !isTarget(chain.at(-1));
  return count > 0 && chains.every(isRead) ? count : undefined;
}

/**
 * The uses of each of a function's parameters.
 * @param {import("../capture/syntax").Parsed} parsed
 * @returns {Node[][]} with none for a parameter that is not a plain name
 */
function parameterUses({ root, scopes }) {
  const variables = scopes.getDeclaredVariables(root);
  return root.params.map((/** @type {Node} */ parameter) => {
    const variable = variables.find((it) => it.identifiers.includes(parameter));
    return variable?.references.map((use) => use.identifier) ?? [];
  });
}

class Sources {
  /** @type {Source[]} The added functions that the kernel reaches. */
  helpers = [];
  /** @type {Map<string, Port>} */
  #variables = new Map();
  /** @type {Map<string, Node[]>} The uses of each `this.constants.name`. */
  #constants = new Map();
  /** Whether `this.constants` is used as a whole. */
  #usesAllConstants = false;
  /** Whether the functions must be made anew for each cell. */
  needsClosures = false;
  /** Whether the kernel calls itself or reads `arguments`, so that its parameters must stay as they are. */
  isReentrant = false;
  mayWrite = false;
  /** @type {Set<Node>} The uses of `Math` that may lead to `Math.random`. */
  randomUses = new Set();

  /**
   * @param {Code} kernel
   * @param {Added[]} added the last of a name counts
   */
  constructor(kernel, added) {
    const all = added.map(readSource);
    const names = new Set(all.map((source) => source.name));
    const byName = new Map(all.map((source) => [source.name, withoutImports(source, names)]));
    this.kernel = withoutImports(readSource({ source: kernel }), names);
    const reached = new Set([this.kernel]);
    for (const source of reached) {
      for (const name of this.#read(source, byName))
        reached.add(/** @type {Source} */ (byName.get(name)));
    }
    this.helpers = [...reached].slice(1);
  }

  /**
   * @param {Source} source
   * @param {Map<string, Source>} byName
   * @returns {string[]} the added functions that it names
   */
  #read(source, byName) {
    const { parsed, fn } = source;
    const isKernel = source === this.kernel;
    const cells = parsed.nodes.filter((node) => isCell(node, parsed.root));
    cells.forEach((cell) => this.#noteConstant(cell));
    const names = new Set(parsed.free.map((use) => use.identifier.name));
    const callsItself = names.delete(parsed.root.id?.name);
    const usesArguments = parsed.nodes.some((node) => node.name === "arguments");
    this.isReentrant ||= isKernel && (callsItself || usesArguments);
    this.needsClosures ||= isKernel
      ? this.isReentrant
      : cells.length > 0 || source.slot !== undefined;

    const outer = [...names].filter((name) => !byName.has(name) && name !== "undefined");
    const scopes = (fn && outer.length > 0 && readScopes(fn)) || [];
    const captured = outer.filter((name) => scopes.some((scope) => Object.hasOwn(scope, name)));
    for (const name of captured) {
      if (parsed.free.some((use) => use.identifier.name === name && use.isWrite())) {
        throw new TypeError(`A kernel cannot assign to the outer variable ${name}`);
      }
      const port = this.#variables.get(name) ?? {
        from: "variable",
        key: name,
        uses: [],
        indexes: undefined,
      };
      this.#variables.set(name, {
        ...port,
        owners: [...(port.owners ?? []), /** @type {Function} */ (fn)],
      });
    }
    const globals = outer.filter((name) => GLOBALS.includes(name) && !captured.includes(name));
    if (globals.includes("Math")) for (const use of randomUses(parsed)) this.randomUses.add(use);
    this.mayWrite ||= mayWrite(parsed, globals, (callee) => cells.includes(callee.object));
    return [...names].filter((name) => byName.has(name));
  }

  /** @param {Node} cell */
  #noteConstant(cell) {
    const member = memberOf(cell);
    const property = memberName(member);
    if (property !== "constants" && CELL_PROPERTIES.has(property ?? "")) return;
    const use = property === "constants" ? memberOf(member) : undefined;
    const name = memberName(use);
    if (name === undefined) this.#usesAllConstants = true;
    else this.#constants.set(name, [...(this.#constants.get(name) ?? []), use]);
  }

  /**
   * @param {number} argumentCount
   * @param {string[]} constantNames
   * @returns {Port[]}
   */
  ports(argumentCount, constantNames) {
    const parameters = this.isReentrant ? [] : parameterUses(this.kernel.parsed);
    /** @type {Port[]} */
    const ports = Array.from({ length: argumentCount }, (_, key) => {
      const uses = parameters[key] ?? [];
      return { from: "argument", key, uses, indexes: countIndexes(uses) };
    });
    for (const key of new Set([
      ...(this.#usesAllConstants ? constantNames : []),
      ...this.#constants.keys(),
    ])) {
      const uses = this.#constants.get(key) ?? [];
      ports.push({
        from: "constant",
        key,
        uses,
        indexes: this.#usesAllConstants ? undefined : countIndexes(uses),
      });
    }
    return [...ports, ...this.#variables.values()];
  }

  /** The values that the captured variables have now. */
  readVariables() {
    /** @type {Record<string, unknown>} */
    const variables = Object.create(null);
    /** @type {Map<Function, Record<string, unknown>[] | undefined>} */
    const scopes = new Map();
    for (const [name, { owners = [] }] of this.#variables) {
      const values = owners.map((fn) => {
        if (!scopes.has(fn)) scopes.set(fn, readScopes(fn));
        return scopes.get(fn)?.find((scope) => Object.hasOwn(scope, name))?.[name];
      });
      if (new Set(values).size > 1) {
        throw new TypeError(`A kernel's functions capture different variables called ${name}`);
      }
      variables[name] = values[0];
    }
    return variables;
  }
}

module.exports = {
  Sources,
  declaredIn,
  indexingOf,
  isCell,
  parameterUses,
  readSource,
};
