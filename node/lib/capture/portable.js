"use strict";
// What a function's text says of it: the names that it uses, and what it may do.

const { GLOBALS, Obstacle } = require("../graph/format");
const { RecentMap } = require("../recent-map");
const { ClassText, parameterKeys } = require("./classes");
const { sloppyMeaningOf } = require("./strictness");
const {
  isTarget,
  isWithin,
  memberName,
  memberOf,
  ownerOfThis,
  parseFunction,
} = require("./syntax");

/** @typedef {import("./syntax").Node} Node */

const LOOPS = /^(For|While|DoWhile)/;
const LOOPING_METHODS = /^(map|filter|reduce|reduceRight|forEach|from|flatMap|some|every|find\w*)$/;
const OWNERS_OF_METHODS = [String, Number, Array, Date, RegExp, Map, Set].map((it) => it.prototype);

class Portable {
  /** @type {Set<unknown>} Every name and string in it, and `**` and `for in`. */
  words = new Set();
  /** @type {Set<unknown>} Those that may be keys of properties. */
  keys = new Set();
  /** @type {{ pattern: string, flags: string }[]} Its regular expression literals. */
  regExps = [];
  /** @type {Set<string>} The private names that it has from a class around it. */
  outerPrivates = new Set();
  /** @type {Map<string, import("./factory").Factory>} */
  factories = new Map();
  usesSuper = false;
  readsClock = false;
  hasTemplateTag = false;
  /** How many loops it has, and how many calls of methods that loop. */
  loops = { written: 0, builtIn: 0 };
  /** Whether it may call a function of the program's. */
  mayCall = false;
  #usesThis = false;

  /** @param {string} source */
  constructor(source) {
    let parsed = parseFunction(source);
    const { root } = parsed;
    this.source = source;
    this.asClass = root.type === "ClassExpression" ? new ClassText(parsed) : undefined;
    if (this.asClass) parsed = without(parsed, [...this.asClass.dropped]);
    this.parsed = parsed;
    for (const node of parsed.nodes) this.#read(node);
    const free = parsed.free.filter((use) => use.identifier.name !== "undefined");
    const names = new Set(free.map((use) => use.identifier.name));
    if (this.#usesThis) names.add("this");
    /** The variables that it uses from outside. */
    this.names = [...names];
    /** Those that it assigns. */
    this.assigned = new Set(free.filter((it) => it.isWrite()).map((it) => it.identifier.name));
    /** Those with a property that it assigns. */
    this.altered = new Set(
      free.filter((use) => hasTarget(use.identifier)).map((use) => use.identifier.name),
    );
    /** @type {string | undefined} Only a declaration assigns its name, which is then a variable. */
    this.ownName = this.asClass || this.assigned.has(root.id?.name) ? undefined : root.id?.name;
    this.sloppyMeaning = this.asClass ? undefined : sloppyMeaningOf(parsed);
    /** Whether it uses `Math` in any other way than as in `Math.sqrt`. */
    this.passesMath = free.some(
      ({ identifier }) => identifier.name === "Math" && !memberName(memberOf(identifier)),
    );
    this.hasLoop = this.loops.written + this.loops.builtIn > 0;
  }

  /** @param {Node} node */
  #read(node) {
    const { type, parent } = node;
    if (type === "Identifier") {
      this.words.add(node.name);
      if (parent.property === node || parent.key === node) this.#readKey(node);
    } else if (type === "Literal" || type === "TemplateElement") {
      const word = type === "Literal" ? node.value : node.value.raw;
      if (node.regex) this.regExps.push(node.regex);
      else this.keys.add(word);
      this.words.add(word);
    } else if (type === "ThisExpression") this.#usesThis ||= !ownerOfThis(node);
    else if (type === "Super") this.usesSuper ||= ownerOfThis(node) === this.parsed.root;
    else if (type === "PrivateIdentifier") {
      if (!isDeclaredAround(node)) this.outerPrivates.add(`#${node.name}`);
    } else if (node.callee || node.tag) this.#readCall(node);
    else if (LOOPS.test(type)) {
      this.loops.written++;
      if (type === "ForInStatement") this.words.add("for in");
    } else if (isPower(node)) this.words.add("**");
  }

  /** @param {Node} node */
  #readKey({ name, parent }) {
    if (parent.type === "MemberExpression" || parent.parent.type === "ObjectPattern") {
      this.keys.add(name);
    }
    if (LOOPING_METHODS.test(name)) this.loops.builtIn++;
  }

  /** @param {Node} node */
  #readCall({ type, callee, arguments: list }) {
    const method = memberName(callee);
    const isBuiltIn =
      GLOBALS.includes((callee?.object ?? callee)?.name) ||
      (method !== undefined && OWNERS_OF_METHODS.some((it) => method in it));
    this.mayCall ||= !isBuiltIn;
    this.hasTemplateTag ||= type === "TaggedTemplateExpression";
    const isBare = type !== "NewExpression" || list.length === 0;
    this.readsClock ||= callee?.name === "Date" && isBare;
  }

  /**
   * A way to enter the function, or one of a class's, where no local variable hides the names.
   * @param {any} fn
   * @param {string[]} names
   * @returns {{ fn: Function, keys: string[], isGenerator?: boolean, isConstructed?: boolean } | undefined}
   */
  entryOf(fn, names) {
    const { asClass, parsed } = this;
    /** @type {(node: Node, target: Function) => ReturnType<Portable["entryOf"]>} */
    const entryAt = (node, target) => {
      const own = parsed.scopes.scopes.filter((it) => it.variableScope.block === node);
      const keys = parameterKeys(node);
      const isHidden = own.some((scope) => names.some((name) => scope.set.has(name)));
      if (!keys || isHidden || node?.async) return undefined;
      return { fn: target, keys, isGenerator: node?.generator };
    };
    if (!asClass) return entryAt(parsed.root, fn);
    for (const { isStatic, key, slot, source, node } of asClass.methods) {
      const method = Object.getOwnPropertyDescriptor(isStatic ? fn : fn.prototype, key)?.[slot];
      const isOwn = method && Function.prototype.toString.call(method) === source;
      const entry = isOwn && entryAt(node, method);
      if (entry) return entry;
    }
    if (parsed.root.superClass && !asClass.constructorNode) return undefined;
    const entry = entryAt(asClass.constructorNode, fn);
    return entry && { ...entry, isConstructed: true };
  }
}

/** @type {(parsed: import("./syntax").Parsed, parts: Node[]) => import("./syntax").Parsed} */
function without(parsed, parts) {
  const isKept = (/** @type {Node} */ node) => !parts.some((part) => isWithin(node, part));
  const free = parsed.free.filter((use) => isKept(use.identifier));
  return { ...parsed, nodes: parsed.nodes.filter(isKept), free };
}

/** @type {(node: Node) => boolean} Squares are the same in every version of node. */
const isPower = (node) => node.operator?.startsWith("**") === true && node.right.value !== 2;

/** @param {Node} name a private one */
function isDeclaredAround(name) {
  /** @param {Node} member */
  const declares = ({ key }) => key?.type === "PrivateIdentifier" && key.name === name.name;
  for (let node = name; node; node = node.parent) {
    if (node.type === "ClassBody" && node.body.some(declares)) return true;
  }
  return false;
}

/** @type {(node: Node) => boolean} Whether it starts a chain of members that is assigned. */
function hasTarget(node) {
  const member = memberOf(node);
  return member !== undefined && (isTarget(member) || hasTarget(member));
}

/** @type {RecentMap<string, Portable>} */
const portables = new RecentMap();

/**
 * @param {string} source
 * @throws {Obstacle}
 */
const portableOf = (source) => portables.obtain(source, () => new Portable(source));

/**
 * @param {string} source
 * @returns {Portable | undefined} unless the text cannot be moved
 */
function portableOrNot(source) {
  try {
    return portableOf(source);
  } catch (error) {
    if (error instanceof Obstacle) return undefined;
    throw error;
  }
}

module.exports = { Portable, isDeclaredAround, isPower, portableOf, portableOrNot };
