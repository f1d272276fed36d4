"use strict";
// Turns a function's text into one that makes a copy of it, with a trap for what a copy cannot do.

const { hasClassicPow } = require("../agreement/math");
const { mayWrite } = require("./effects");
const { isDeclaredAround, isPower } = require("./portable");
const { isInStrictText } = require("./strictness");
const { memberOf, ownerOfThis, print, printChildren } = require("./syntax");

/** @typedef {import("./syntax").Node} Node */

/**
 * Why a copy cannot do something. With `want`, a capture that takes more trouble can mend that.
 * @typedef {{ what: string, want?: string }} Gap
 */

/**
 * How one closure gets its outer names.
 * @typedef {object} Bindings
 * @property {string[]} variables those that get a value from V8, private names among them
 * @property {string[]} cells those of them whose value is in an object, since they are assigned
 * @property {[string, Gap & { type?: string }][]} missing those that have none, and their `typeof`
 * @property {[string, Gap][]} readOnly those that cannot be assigned
 * @property {import("./strictness").Mode} mode
 */

/**
 * @typedef {object} Factory
 * @property {string} text a function that gives the copy, a way to set its variables, and the
 *   access to its private names. `graph/call-decoder.js` calls it
 * @property {boolean} mayWrite
 * @property {(Gap & { node: Node })[]} traps a call that reaches one is given up
 */

const LOGICAL_ASSIGNMENT = /^(\?\?|\|\||&&)=$/;

/** @param {string} name */
const localName = (name) => (name === "this" ? "$$this" : name.replace("#", "$$$$private_"));

/** @param {Node} node */
const isCallee = (node) =>
  node.parent.tag === node || (node.parent.callee === node && node.parent.type !== "NewExpression");

class Writer {
  /** @type {Factory["traps"]} */
  traps = [];
  /** @type {Map<Node, () => string>} The new text of each use of an outer variable that changes. */
  #edits = new Map();

  /** @type {(portable: import("./portable").Portable, bindings: Bindings) => void} */
  #editUses({ parsed }, bindings) {
    const [missing, readOnly] = [new Map(bindings.missing), new Map(bindings.readOnly)];
    for (const use of parsed.free) {
      const node = /** @type {Node} */ (use.identifier);
      const { name, parent } = node;
      const gap = missing.get(name) ?? (use.isWrite() ? readOnly.get(name) : undefined);
      const type = parent.operator === "typeof" && missing.get(name)?.type;
      if (type) this.#edits.set(parent, () => ` "${type}"`);
      else if (
        gap &&
        use.isWrite() &&
        !missing.has(name) &&
        LOGICAL_ASSIGNMENT.test(parent.operator)
      ) {
        this.#edits.set(
          parent,
          () => `${name} ${parent.operator.slice(0, -1)} ${this.#trap(gap, node)}`,
        );
      } else if (gap) this.#edits.set(node, () => `${this.#trap(gap, node)}.value`);
      else if (bindings.cells.includes(name)) {
        this.#edits.set(node, () => (isCallee(node) ? `$$pass(${name}.value)` : `${name}.value`));
      }
    }
  }

  /**
   * @param {import("./portable").Portable} portable
   * @param {Bindings} bindings
   */
  constructor(portable, bindings) {
    this.portable = portable;
    this.bindings = bindings;
    this.#editUses(portable, bindings);
  }

  /** @type {(gap: Gap, node: Node, isQuiet?: boolean) => string} */
  #trap({ what, want }, node, isQuiet = false) {
    return `$$trap(${this.traps.push({ what, want, node }) - 1}, ${isQuiet})`;
  }

  /** @param {Node} node */
  print = (node) => print(this.portable.parsed.text, node, this.#replace);

  /** @type {(node: Node) => string | undefined} */
  #replace = (node) => {
    const { asClass, parsed } = this.portable;
    const { type, parent } = node;
    const ofClass = asClass?.replace(node, this.#replace);
    if (ofClass !== undefined) return ofClass;
    if (node === parsed.root.id && !asClass && !this.portable.ownName) return "";
    const edit = this.#edits.get(node);
    if (edit) return edit();
    if (node.shorthand && this.#edits.has(node.value.left ?? node.value)) {
      return `["${node.key.name}"]: ${this.print(node.value)}`;
    }
    if (type === "ThisExpression") return this.#receiver(node);
    if (parent?.async && parent.body === node) {
      return `{ ${this.#trap({ what: "an async function" }, node, true)}; }`;
    }
    if (type === "ImportExpression" || node.meta?.name === "import") {
      return this.#trap({ what: "an import" }, node);
    }
    const name = type === "MemberExpression" ? node.property : node.left;
    if (name?.type === "PrivateIdentifier" && !isDeclaredAround(name))
      return this.#private(node, name);
    if (isPower(node) && !hasClassicPow()) return this.#power(node);
    if (parent?.type === "CatchClause" && parent.body === node) {
      return `{ $$mayGoOn(); ${printChildren(parsed.text, node, this.#replace).slice(1)}`;
    }
    if (parent?.type !== "TryStatement" || parent.block !== node) return undefined;
    const block = printChildren(parsed.text, node, this.#replace);
    return `{ try ${block} catch (e) { throw $$caught(e); } }`;
  };

  /** @param {Node} node */
  #receiver(node) {
    if (!ownerOfThis(node)) return "$$this";
    const { mode } = this.bindings;
    const isDereferenced = memberOf(node)?.optional === false;
    if (mode === "strict" || isDereferenced || isInStrictText(node)) return undefined;
    const call = mode === "sloppy" ? "$$sloppyReceiver(this)" : "$$receiver(this)";
    return node.parent.type === "NewExpression" ? `(${call})` : call;
  }

  /** @type {(node: Node, name: Node) => string} A use of a private name away from its class. */
  #private(node, name) {
    const key = `#${name.name}`;
    /** @type {(it: Node) => boolean} */
    const isInChain = (it) => it && (it.optional || isInChain(it.object ?? it.callee));
    const isPlain = node.object && !isInChain(node) && !node.parent.optional && !node.parent.tag;
    if (!isPlain || !this.bindings.variables.includes(key)) {
      return this.#trap({ what: `\`${key}\`, away from its class` }, node);
    }
    return `new ${localName(key)}((${this.print(node.object)})).${isCallee(node) ? "call" : "value"}`;
  }

  /** @param {Node} node */
  #power(node) {
    const { left, right } = node;
    const constant = typeof left.value === "number" && left.value ** Number(right.value);
    if (typeof right.value === "number" && Number.isFinite(constant)) return `${constant}`;
    const power = (/** @type {string} */ base) => `$$power((${base}), (${this.print(right)}))`;
    if (node.operator === "**") return power(this.print(left));
    const isSimple = (/** @type {Node} */ it) =>
      /^(Identifier|Literal|ThisExpression|PrivateIdentifier)$/.test(it.type);
    // The target is evaluated twice, which only its own getter or a key's `toString` could tell.
    if (isSimple(left) || left.children.every(isSimple)) {
      return `${this.print(left)} = ${power(this.print(left))}`;
    }
    if (left.object.type === "Super" || left.property.type === "PrivateIdentifier") {
      return this.#trap({ what: "a `**=` of a private or inherited member" }, node);
    }
    const key = left.computed ? this.print(left.property) : `"${left.property.name}"`;
    const assign = `($$of, $$key) => $$of[$$key] = ${power("$$of[$$key]")}`;
    return `$$pass(${assign})((${this.print(left.object)}), (${key}))`;
  }
}

/** @type {(portable: import("./portable").Portable, bindings: Bindings) => Factory} */
function factoryOf(portable, bindings) {
  const key = JSON.stringify(bindings);
  let factory = portable.factories.get(key);
  if (factory) return factory;
  const { root, isMethod } = portable.parsed;
  const writer = new Writer(portable, bindings);
  const printed = writer.print(root);
  const copy = isMethod ? `{ ${root.generator ? "*" : ""}method${printed} }.method` : printed;
  const names = bindings.variables.map(localName);
  const bind = names.map((name, i) => `${name} = $$values[${i}];`).join(" ");
  const helpers = ["receiver", "sloppyReceiver", "caught", "mayGoOn", "power", "pass"]
    .filter((name) => printed.includes(`$$${name}(`))
    .map((name) => `const $$${name} = $$helpers.${name};`);
  const declare = `let ${[...names, "$$access", "$$isBlank = false"]}; ${helpers.join(" ")}`;
  const missing = new Set(bindings.missing.map(([name]) => name));
  const globals = portable.names.filter(
    (it) => !bindings.variables.includes(it) && !missing.has(it),
  );
  // The function starts on the first line, so that reports give lines of its own text.
  const body = `${declare} return [${copy}, ($$values) => { ${bind} }, $$access];`;
  const assignsCell = bindings.cells.some((name) => portable.assigned.has(name));
  factory = {
    text: `(function ($$parent, $$trap, $$helpers) { "use strict"; ${body} })`,
    mayWrite: assignsCell || mayWrite(portable.parsed, globals),
    traps: writer.traps,
  };
  portable.factories.set(key, factory);
  return factory;
}

module.exports = { factoryOf };
