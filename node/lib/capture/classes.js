"use strict";
// What a class's text has, and how it is changed so that evaluating it runs none of the program.

const { Obstacle } = require("../graph/format");
const { memberName, print, printChildren } = require("./syntax");

/** @typedef {import("./syntax").Node} Node */
/** @typedef {(node: Node) => string | undefined} Replace */

/**
 * A method of a class, which only the class's own text can make if it uses `super`.
 * @typedef {object} Method
 * @property {boolean} isStatic
 * @property {string | symbol} key
 * @property {"value" | "get" | "set"} slot
 * @property {string} source
 * @property {Node} node
 */

/** @type {(member: Node) => string | symbol | undefined} Unless it takes code to work it out. */
function keyOf({ key, computed }) {
  if (key.type === "Literal") return String(key.value);
  if (!computed) return key.name;
  const symbol = key.object?.name === "Symbol" && Reflect.get(Symbol, memberName(key) ?? "");
  return typeof symbol === "symbol" ? symbol : undefined;
}

/** @type {(node: Node) => string[]} The keys that the patterns in it pick out. */
const patternKeys = (node) => [
  ...(node.parent.type === "ObjectPattern" && node.key
    ? [`${node.key.name ?? node.key.value}`]
    : []),
  ...node.children.flatMap(patternKeys),
];

/** @type {(node: Node) => boolean} */
const hasComputedKey = (node) =>
  (node.type === "Property" && node.computed) || node.children.some(hasComputedKey);

/**
 * What `inertArguments` needs, if the function's parameters can be made to run nothing.
 * @param {Node | undefined} fn
 * @returns {string[] | undefined}
 */
function parameterKeys(fn) {
  const parameters = fn?.params ?? [];
  return parameters.some(hasComputedKey) ? undefined : parameters.flatMap(patternKeys);
}

/** @type {(member: Node) => string} V8 finds it only by a string that has been a key. */
const privateNameOf = (member) => Object.keys({ [`#${member.key.name}`]: 0 })[0];

class ClassText {
  /** @type {Method[]} */
  methods = [];
  /** @type {Set<Node>} What is left out. Static properties, and such methods, are copied as values. */
  dropped = new Set();
  /** @type {Node[]} Its members with private names. */
  privates = [];
  /** @type {Node | undefined} */
  constructorNode;

  /** @param {import("./syntax").Parsed} parsed */
  constructor({ text, root }) {
    this.text = text;
    this.root = root;
    if (root.superClass) this.dropped.add(root.superClass);
    for (const member of root.body.body) this.#read(member);
    this.fields = this.#privateFields(false);
    this.staticFields = this.#privateFields(true);
    /** The private names that every instance has, and that can be read without running code. */
    this.marks = this.privates
      .filter((it) => !it.static && (it.type === "PropertyDefinition" || it.kind === "method"))
      .map(privateNameOf);
    this.hasPrivateInstances = this.privates.some((it) => !it.static);
    this.keys = parameterKeys(this.constructorNode);
    if (this.hasPrivateInstances && !this.keys)
      throw new Obstacle("a computed name in a parameter");
  }

  /** @param {Node} member */
  #read(member) {
    const isField = member.type === "PropertyDefinition";
    if (member.key?.type === "PrivateIdentifier") {
      this.privates.push(member);
      if (isField && member.static && member.value) this.dropped.add(member.value);
      return;
    }
    if (member.kind === "constructor") return void (this.constructorNode = member.value);
    const key = member.key && keyOf(member);
    if (isField && !member.static) {
      if (key === undefined) throw new Obstacle("a class that has a field with a computed name");
    } else if (isField || key === undefined) this.dropped.add(member);
    else {
      const slot = member.kind === "method" ? "value" : member.kind;
      const source = this.text.slice(member.start, member.end).replace(/^static\s+/, "");
      this.methods.push({ isStatic: member.static, key, slot, source, node: member.value });
    }
  }

  /** @param {boolean} isStatic */
  #privateFields(isStatic) {
    return this.privates
      .filter((it) => it.type === "PropertyDefinition" && it.static === isStatic)
      .map(privateNameOf);
  }

  /** @param {string} name with its `#` */
  declares(name) {
    return this.privates.some((it) => privateNameOf(it) === name);
  }

  /**
   * The new text of one of the class's own parts. While `$$isBlank`, it makes an object that has its
   * private names and nothing else.
   * @param {Node} node
   * @param {Replace} replace for all that is inside
   */
  replace(node, replace) {
    const { text, root } = this;
    if (node === root.superClass) return " $$parent ";
    if (this.dropped.has(node)) return node.parent === root.body ? ";" : "void 0";
    if (this.privates.length === 0) return undefined;
    const inside = () => printChildren(text, node, replace);
    if (node === root.body) return `${inside().slice(0, -1)};${this.#access()} }`;
    if (!this.hasPrivateInstances) return undefined;
    if (node === this.constructorNode?.body) {
      const leave = root.superClass ? "{ super(); return; }" : "return;";
      return `{ if ($$isBlank) ${leave} ${inside().slice(1)}`;
    }
    const isField = node.type === "PropertyDefinition" && node.parent === root.body;
    // A function would lose its name in a condition.
    if (!isField || node.static || !node.value || /Function/.test(node.value.type))
      return undefined;
    const key = text.slice(node.key.start, node.key.end);
    const value = print(text, node.value, replace);
    return `${node.computed ? `[${key}]` : key} = $$isBlank ? 0 : (${value});`;
  }

  /** A static block that gives the `Access` of `graph/call-decoder.js`. */
  #access() {
    /** @param {string[]} names */
    const fields = (names) => `{ count: ${names.length},
      get: (of) => [${names.map((name) => `of.${name}`)}],
      set(of, values) { ${names.map((name, i) => `of.${name} = values[${i}];`).join(" ")} } }`;
    const references = this.privates.map(
      ({ key: { name } }) => `"#${name}": class { constructor(of) { this.of = of; }
        get value() { return this.of.#${name}; }
        set value(value) { this.of.#${name} = value; }
        call(...list) { return this.of.#${name}(...list); } }`,
    );
    const mark = this.privates.find((it) => !it.static)?.key.name;
    return `static { $$access = { owner: this, keys: ${JSON.stringify(this.keys ?? [])},
      isDerived: ${Boolean(this.root.superClass)}, setBlank: (it) => void ($$isBlank = it),
      has: (it) => ${mark ? `#${mark} in it` : false}, references: { ${references} },
      instance: ${fields(this.fields)}, statics: ${fields(this.staticFields)} }; }`;
  }
}

module.exports = { ClassText, parameterKeys };
