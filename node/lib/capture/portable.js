"use strict";
// Turns a function's text into one that Lateral can evaluate, or says why it cannot be moved.
//
// The text is always evaluated as strict code, because nothing tells whether an arrow or a method
// is strict. What only sloppy code may do then throws, and a call that throws runs again in V8.

const { GLOBALS, Obstacle } = require("../graph/format");
const { RecentMap } = require("../recent-map");
const { mayWrite } = require("./effects");
const syntax = require("./syntax");
const { isTarget, memberName, memberOf, ownerOfThis, parseFunction, print, printChildren } = syntax;

/** @typedef {import("./syntax").Node} Node */

/**
 * A method of a class, which only the class's own text can make if it uses `super` or `#names`.
 * @typedef {object} Method
 * @property {boolean} isStatic
 * @property {string | symbol} key
 * @property {"value" | "get" | "set"} slot
 * @property {string} source
 */

/**
 * @typedef {object} Factory
 * @property {string} text a function that takes a class's parent, and gives the function and a way
 *   to set its variables. They are set later, since they may lead back to the function
 * @property {boolean} mayWrite
 * @property {{ what: string, isLikely: boolean }[]} traps what the text has in place of each thing
 *   that Lateral cannot do. A call that reaches one is given up
 */

const CONDITIONS = /^(If|Conditional|Logical|Switch|Catch|ClassBody)/;
const LOGICAL_ASSIGNMENT = /^(\?\?|\|\||&&)=$/;
const LOOPS = /^(For|While|DoWhile)/;
const LOOPING_METHODS = /^(map|filter|reduce|reduceRight|forEach|from|flatMap|some|every|find\w*)$/;

class Portable {
  /** @type {Method[]} */
  methods = [];
  hasPrivateNames = false;
  /** @type {Map<Node, string>} The expressions that assign to outer variables. */
  assignments = new Map();
  /** @type {Map<string, Factory>} */
  #factories = new Map();

  /** @param {string} source */
  constructor(source) {
    let parsed = parseFunction(source);
    this.isClass = parsed.root.type === "ClassExpression";
    if (this.isClass) parsed = parseFunction(this.#stripClass(parsed));
    this.parsed = parsed;
    const { root, nodes, free } = parsed;
    for (const node of nodes) checkNode(node, parsed);
    for (const use of free) {
      const assignment = assignmentOf(use);
      if (assignment) this.assignments.set(assignment, describeAssignment(use.identifier.name));
    }
    if (!this.isClass) checkSloppyCode(parsed);

    const names = new Set(free.map((use) => use.identifier.name));
    for (const name of ["undefined", "$$parent"]) names.delete(name);
    if (nodes.some(isOuterThis)) names.add("this");
    /** The variables that it reads from outside. */
    this.names = [...names];
    /** @type {string | undefined} */
    this.ownName = root.id?.name;
    /** @type {Set<unknown>} Every name and string in it, and `**` and `for in`. */
    this.words = new Set(nodes.map(wordOf));
    /** @type {{ pattern: string, flags: string }[]} Its regular expression literals. */
    this.regExps = nodes.flatMap((node) => node.regex ?? []);
    /** Whether it uses `Math` in any other way than as in `Math.sqrt`. */
    this.passesMath = free.some(
      ({ identifier }) => identifier.name === "Math" && !memberName(memberOf(identifier)),
    );
    this.hasLoop = nodes.some(
      (node) => LOOPS.test(node.type) || LOOPING_METHODS.test(memberName(node) ?? ""),
    );
  }

  /**
   * Leaves out all that runs when a class is defined. Static properties are copied as they are now.
   * @param {import("./syntax").Parsed} parsed
   */
  #stripClass({ text, root }) {
    const dropped = new Set();
    for (const member of root.body.body) {
      const isPrivate = member.key?.type === "PrivateIdentifier";
      if (isPrivate && member.static) throw new Obstacle("a private static member");
      if (isPrivate) this.hasPrivateNames = true;
      else if (member.type === "StaticBlock") dropped.add(member);
      else if (member.type === "PropertyDefinition") {
        if (member.static) dropped.add(member);
        else keyOf(member);
      } else if (member.kind !== "constructor") {
        this.methods.push({
          isStatic: member.static,
          key: keyOf(member),
          slot: member.kind === "method" ? "value" : member.kind,
          source: text.slice(member.start, member.end),
        });
      }
    }
    return print(text, root, (node) => {
      if (node === root.superClass) return " $$parent ";
      return dropped.has(node) ? ";" : undefined;
    });
  }

  /**
   * @param {string[]} variables the names that get a value from V8
   * @param {Map<string, string>} missing the names that cannot have one, each with why
   */
  factory(variables, missing) {
    const key = JSON.stringify([variables, ...missing]);
    let factory = this.#factories.get(key);
    if (factory) return factory;
    const traps = new Map(this.assignments);
    for (const use of this.parsed.free) {
      const what = missing.get(use.identifier.name);
      const node = /** @type {Node} */ (use.identifier);
      if (what) traps.set(node.parent.shorthand ? node.parent : node, what);
    }
    const names = variables.map((name) => (name === "this" ? "$$this" : name));
    const declare = names.map((name) => `let ${name};`).join(" ");
    const bind = names.map((name, i) => `${name} = $$values[${i}];`).join(" ");
    const made = `[${this.#expression(traps)}, ($$values) => { ${bind} }]`;
    const globals = this.names.filter((name) => !variables.includes(name) && !missing.has(name));
    factory = {
      // The function starts on the first line, so that reports give lines of its own text.
      text: `(function ($$parent) { "use strict"; ${declare} return ${made}; })`,
      mayWrite: mayWrite(this.parsed, globals),
      traps: [...traps].map(([node, what]) => ({ what, isLikely: !isConditional(node) })),
    };
    this.#factories.set(key, factory);
    return factory;
  }

  /** @param {Map<Node, string>} traps */
  #expression(traps) {
    const { text, root, isMethod } = this.parsed;
    /** @type {(node: Node) => string | undefined} */
    const guard = (node) => {
      if (traps.has(node)) {
        const trap = `$$diverge(${JSON.stringify(`the call reaches ${traps.get(node)}`)})`;
        if (node.shorthand) return `${node.key.name}: ${trap}`;
        if (!LOGICAL_ASSIGNMENT.test(node.operator)) return trap;
        return `${print(text, node.left, guard)} ${node.operator.slice(0, -1)} ${trap}`;
      }
      if (isOuterThis(node)) return "$$this";
      if (node.type === "ThisExpression") {
        const isDereferenced = memberOf(node)?.optional === false;
        return isDereferenced || isInClass(node) ? undefined : "$$receiver(this)";
      }
      if (node.parent?.type !== "TryStatement" || node.parent.block !== node) return undefined;
      return `{ try ${printChildren(text, node, guard)} catch (e) { throw $$caught(e); } }`;
    };
    const printed = print(text, root, guard);
    return isMethod ? `{ ${root.generator ? "*" : ""}method${printed} }.method` : printed;
  }
}

/** @param {Node} node */
const isOuterThis = (node) => node.type === "ThisExpression" && !ownerOfThis(node);

/** @type {(node: Node) => boolean} */
const isInClass = (node) =>
  node !== undefined && (node.type === "ClassBody" || isInClass(node.parent));

/** @param {Node} node */
function wordOf(node) {
  // Squares are the same in every version of node.
  if (node.operator?.startsWith("**")) return node.right.value === 2 ? undefined : "**";
  if (node.type === "ForInStatement") return "for in";
  if (node.type === "TemplateElement") return node.value.raw;
  return node.type === "Literal" ? node.value : node.name;
}

/**
 * @param {Node} member of a class
 * @returns {string | symbol}
 */
function keyOf({ key, computed }) {
  if (key.type === "Literal") return String(key.value);
  if (!computed) return key.name;
  const symbol = key.object?.name === "Symbol" && Reflect.get(Symbol, memberName(key) ?? "");
  if (typeof symbol !== "symbol") throw new Obstacle("a member with a computed name");
  return symbol;
}

/**
 * @param {Node} node
 * @param {import("./syntax").Parsed} parsed
 */
function checkNode(node, { root }) {
  if (node.async) throw new Obstacle("an async function");
  if (node.type === "ImportExpression") throw new Obstacle("an import");
  if (node.type === "Super" && root.type !== "ClassExpression" && ownerOfThis(node) === root) {
    throw new Obstacle("`super`, away from its class");
  }
  if (node.type === "PrivateIdentifier" && !isInClass(node)) {
    throw new Obstacle(`\`#${node.name}\`, away from its class`);
  }
}

/**
 * The expression that assigns to the outer variable, if this use of it is one.
 * @param {import("./syntax").Reference} use
 * @returns {Node | undefined}
 */
function assignmentOf(use) {
  const { name, parent } = /** @type {Node} */ (use.identifier);
  if (use.isWrite()) {
    if (/^(Assignment|Update)Expression$/.test(parent.type)) return parent;
    throw new Obstacle(describeAssignment(name));
  }
  if (!GLOBALS.includes(name)) return undefined;
  for (let member = memberOf(use.identifier); member; member = memberOf(member)) {
    if (isTarget(member)) throw new Obstacle(`a change to \`${name}\``);
  }
  return undefined;
}

/** @param {string} name */
const describeAssignment = (name) =>
  `an assignment to the outer variable \`${name}\`, which cannot be copied back`;

/**
 * Whether a call of the function may well not reach the node.
 * @param {Node} node
 * @returns {boolean}
 */
const isConditional = (node) =>
  node !== undefined &&
  (CONDITIONS.test(node.type) ||
    LOGICAL_ASSIGNMENT.test(node.operator) ||
    isConditional(node.parent));

/**
 * Refuses the two things that sloppy code does differently without an error.
 * @param {import("./syntax").Parsed} parsed
 */
function checkSloppyCode({ scopes }) {
  for (const { type, block, variables, set } of scopes.scopes) {
    if (isInClass(block)) continue;
    const isFunctionName = (/** @type {(typeof variables)[0]} */ it) =>
      it.defs[0]?.type === "FunctionName";
    if ((type === "block" || type === "switch") && variables.some(isFunctionName)) {
      throw new Obstacle("a function declared in a block, whose scope depends on strict mode");
    }
    const uses = set.get("arguments")?.references ?? [];
    const parameters = variables.filter((it) => it.defs[0]?.type === "Parameter");
    if (uses.length === 0 || parameters.length === 0) continue;
    const isOnlyRead = uses
      .map((use) => memberOf(use.identifier))
      .every((it) => it && !isTarget(it));
    if (!isOnlyRead || parameters.some((it) => it.references.some((use) => use.isWrite()))) {
      throw new Obstacle("a use of `arguments` that depends on strict mode");
    }
  }
}

/** @type {RecentMap<string, Portable>} */
const portables = new RecentMap();

/** @param {string} source */
const portableOf = (source) => portables.obtain(source, () => new Portable(source));

module.exports = { Portable, portableOf };
