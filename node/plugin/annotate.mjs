// Rewrites a module so that each function notes how to reach its outer variables. `note.mjs` has
// what the new text calls. No line moves.

import { parse } from "acorn";
import { analyze } from "eslint-scope";
import MagicString from "magic-string";
import syntax from "../lib/capture/syntax.js";
import { Mark } from "./note.mjs";

/** @typedef {import("../lib/capture/syntax.js").Node} Node */

const { listNodes, memberName, memberOf, ownerOfThis } = syntax;
const [VALUE, STATEMENT] = [Mark.VALUE, Mark.STATEMENT].map((mark) => JSON.stringify(mark));
const NAMING_OPERATORS = ["=", "??=", "||=", "&&="];

/** @param {Node} node */
const isMethod = ({ type, method, kind }) =>
  type === "MethodDefinition" || (type === "Property" && (method || kind !== "init"));

/** @type {(member: Node) => string | undefined} Unless it takes code to work it out. */
function keyOf({ key, computed }) {
  if (key.type === "Literal") return String(key.value);
  if (computed) return undefined;
  return key.type === "PrivateIdentifier" ? `#${key.name}` : key.name;
}

/** @type {(member: Node) => string | undefined} An expression for its key, which has no effects. */
function keyExpressionOf(member) {
  const { key } = member;
  if (member.type === "SpreadElement") return undefined;
  if (key.object?.name === "Symbol" && memberName(key)) return `Symbol.${memberName(key)}`;
  return JSON.stringify(keyOf(member));
}

/**
 * The name that an anonymous function gets from its place.
 * @type {(fn: Node) => string | undefined} `undefined` if it is only known as the program runs
 */
function nameFromPlace(fn) {
  const { parent } = fn;
  if (parent.type === "ExportDefaultDeclaration") return "default";
  if (parent.type === "VariableDeclarator") return parent.id.name ?? "";
  if (parent.key && parent.value === fn) return keyOf(parent);
  const isNaming =
    parent.type === "AssignmentPattern" || NAMING_OPERATORS.includes(parent.operator);
  return (isNaming && parent.left.name) || "";
}

class Annotator {
  /** @type {Set<Node>} The arrows that use the `this` around them. */
  #usingThis = new Set();
  /** @type {Set<Node>} The statements that have been given a semicolon. */
  #closed = new Set();

  /**
   * @param {string} code
   * @param {Node} program
   */
  constructor(code, program) {
    const settings = { ecmaVersion: 2022, ignoreEval: true };
    this.scopes = analyze(program, { ...settings, sourceType: "module", fallback: "iteration" });
    this.text = new MagicString(code);
    const nodes = listNodes(program);
    for (const node of nodes.filter((it) => it.type === "ThisExpression")) {
      const owner = ownerOfThis(node);
      for (let it = node.parent; it !== owner; it = it.parent) this.#usingThis.add(it);
    }
    for (const node of nodes) {
      if (node.type === "ObjectExpression") this.#noteMethods(node);
      else if (node.type === "ClassBody") this.#noteClass(node.parent);
      // The library never moves an async function.
      else if (!node.params || node.async) continue;
      else if (node.type === "FunctionDeclaration") this.#noteDeclaration(node);
      else if (!isMethod(node.parent)) this.#noteExpression(node);
    }
  }

  /** @type {(node: Node) => string[]} The text of an accessor for each outer variable. */
  #accessorsOf(node) {
    const uses = this.scopes.acquire(node)?.through ?? [];
    const accessors = uses.flatMap((use) => {
      const { identifier, resolved } = use;
      const { name } = identifier;
      if (!resolved || name === "arguments") return [];
      const isOwnName = resolved.defs.length === 1 && resolved.defs[0].node === node;
      if (isOwnName && !resolved.references.some((it) => it.isWrite())) return [];
      // A bundler makes a variable of each member of a namespace.
      const isNamespace = resolved.defs[0]?.node.type === "ImportNamespaceSpecifier";
      const member = isNamespace && memberName(memberOf(identifier));
      if (member) return [getterOf(`${name}.${member}`)];
      const { parent } = /** @type {Node} */ (resolved.defs[0] ?? {});
      // Bundlers refuse an assignment to a constant.
      const isSet = use.isWrite() && parent?.kind !== "const" && !parent?.source;
      return [getterOf(name), ...(isSet ? [`["${name}", ($$value) => (${name} = $$value)]`] : [])];
    });
    const usesThis = node.type === "ArrowFunctionExpression" && this.#usingThis.has(node);
    return usesThis ? [...accessors, getterOf("this")] : accessors;
  }

  /** @type {(node: Node, helper: string, accessors: string[], last?: string) => void} */
  #wrap(node, helper, accessors, last) {
    // Without brackets `new` would take the helper, and a bundler the program's own call for pure.
    const { callee, object, tag } = node.parent;
    const [open, close] = [callee, object, tag].includes(node) ? ["(", ")"] : ["", ""];
    this.text.appendRight(node.start, ` ${open}/* @__PURE__ */ $$${helper}(${VALUE}, `);
    this.text.prependLeft(node.end, `, ${listOf(accessors)}${last ? `, ${last}` : ""})${close}`);
  }

  /** @param {Node} fn */
  #noteExpression(fn) {
    const [accessors, name] = [this.#accessorsOf(fn), fn.id ? "" : nameFromPlace(fn)];
    if (accessors.length === 0 || name === undefined) return;
    this.#wrap(fn, "noteFunction", accessors, name && JSON.stringify(name));
    // What follows an arrow's block on the next line is a new statement, but may continue a call.
    let outer = fn;
    while (outer.parent.end === fn.end && !isStatement(outer)) outer = outer.parent;
    const isInHeader = outer.parent.init === outer;
    if (!isStatement(outer) || isInHeader || this.#closed.has(outer)) return;
    this.#closed.add(outer);
    this.text.appendLeft(fn.end, ";");
  }

  /** @param {Node} fn It exists from the start of its block, and so must its note. */
  #noteDeclaration(fn) {
    const block = fn.parent.declaration ? fn.parent.parent : fn.parent;
    const [variable] = this.scopes.getDeclaredVariables(fn);
    const isReplaced = variable?.defs.some(
      (/** @type {Node} */ { type, node }) => type === "FunctionName" && node.start > fn.start,
    );
    const accessors = this.#accessorsOf(fn);
    if (accessors.length === 0 || isReplaced || !Array.isArray(block.body)) return;
    if (!fn.id) {
      const keyword = /^function\s*\*?/.exec(this.text.original.slice(fn.start, fn.body.start));
      this.text.appendLeft(fn.start + String(keyword).length, " $$default");
    }
    const [target, name] = fn.id ? [fn.id.name, ""] : ["$$default", ', "default"'];
    const note = `;$$noteFunction(${STATEMENT}, ${target}, ${listOf(accessors)}${name});`;
    this.text.appendLeft(startOf(block), note);
  }

  /** @param {Node} object */
  #noteMethods(object) {
    if (!object.properties.some(isMethod)) return;
    /** @type {(string | undefined)[]} */
    const keys = object.properties.map(keyExpressionOf);
    /** @type {(member: Node, at: number) => boolean} A later member may put a stranger in its place. */
    const isKept = (member, at) =>
      isMethod(member) &&
      keys.every(
        (key, i) => i < at || (key && (key !== keys[at] || isMethod(object.properties[i]))),
      );
    /** @type {Node[]} */
    const methods = object.properties.filter(isKept);
    const accessors = methods.flatMap((it) => this.#accessorsOf(it.value));
    if (accessors.length === 0) return;
    this.#wrap(object, "noteMethods", accessors, `[${methods.map(keyExpressionOf)}]`);
  }

  /** @param {Node} owner */
  #noteClass(owner) {
    // A field's value has a scope of its own, which is around that of a class.
    const ownName = this.scopes.acquire(owner, true)?.variables[0];
    const accessors = this.#accessorsOf(owner);
    if (ownName?.references.length) accessors.push(getterOf(ownName.name));
    /** @type {Node[]} */
    const privates = owner.body.body.filter(
      (/** @type {Node} */ it) =>
        it.type === "PropertyDefinition" && it.key.type === "PrivateIdentifier",
    );
    if (accessors.length + privates.length === 0) return;
    /** @param {boolean} isStatic */
    const fields = (isStatic) =>
      privates
        .filter((it) => it.static === isStatic)
        .map(({ key: { name } }) => `[(of) => of.#${name}, (of, it) => (of.#${name} = it)]`);
    const last = privates.length
      ? `, () => ({ instance: [${fields(false)}], statics: [${fields(true)}] })`
      : "";
    const note = `static { $$noteClass(${STATEMENT}, this, ${listOf(accessors)}${last}); }`;
    this.text.appendLeft(owner.body.start + 1, note);
  }
}

/** @param {Node} node Whether a semicolon would end it. */
const isStatement = ({ type }) =>
  /^((Expression|Return|Throw)Statement|(Variable|ExportDefault)Declaration|PropertyDefinition)$/.test(
    type,
  );

/** @param {string} path */
const getterOf = (path) => `["${path}", () => ${path}]`;

/** @param {string[]} accessors */
const listOf = (accessors) => `() => [${[...new Set(accessors)].join(", ")}]`;

/** @param {Node} block */
const startOf = (block) => block.body.find((/** @type {Node} */ it) => !it.directive).start;

/**
 * @param {string} code
 * @param {string} notePath how the module can import `note.mjs`
 * @returns {MagicString | undefined} unless it is no ES module, or needs no notes
 * @throws {SyntaxError}
 */
export function annotate(code, notePath) {
  if (!/\b(import|export)\b/.test(code)) return undefined;
  const program = parse(code, { ecmaVersion: "latest", sourceType: "module", ranges: true });
  if (!program.body.some(({ type }) => /^(Import|Export)/.test(type))) return undefined;
  const { text } = new Annotator(code, program);
  if (!text.hasChanged()) return undefined;
  const names = ["noteFunction", "noteMethods", "noteClass"].map((it) => `${it} as $$${it}`);
  return text.prependLeft(
    startOf(program),
    `;import { ${names} } from ${JSON.stringify(notePath)};`,
  );
}
