"use strict";
// Parses a function's text, and prints it again with some parts replaced.

const acorn = require("acorn");
const eslintScope = require("eslint-scope");
const { Obstacle } = require("../graph/format");

/**
 * A node of the syntax tree, which also knows its `parent` and `children`.
 * @typedef {any} Node
 * @typedef {import("eslint").Scope.Reference} Reference
 * @typedef {object} Parsed
 * @property {string} text what the positions in the tree refer to
 * @property {Node} root the function or class
 * @property {boolean} isMethod
 * @property {Node[]} nodes every node of `root`
 * @property {import("eslint-scope").ScopeManager} scopes
 * @property {Reference[]} free the uses of variables from outside, and of a function's own name
 */

/** @type {acorn.Options} */
const OPTIONS = {
  ecmaVersion: "latest",
  ranges: true,
  checkPrivateFields: false,
  allowImportExportEverywhere: true,
};

/** @type {(a: Node, b: Node) => number} */
const byPlace = (a, b) => a.start - b.start || b.end - a.end;

/**
 * Lists the node and all inside it, and gives each its `parent` and `children`.
 * @param {Node} node
 * @param {Node[]} nodes
 */
function listNodes(node, nodes = []) {
  const children = [];
  for (const key in node) {
    const value = node[key];
    if (typeof value !== "object" || value === null || key === "parent") continue;
    if (typeof value.type === "string") children.push(value);
    else if (key !== "range" && Array.isArray(value)) {
      for (const child of value) if (child) children.push(child);
    }
  }
  node.children = children.length > 1 ? children.sort(byPlace) : children;
  nodes.push(node);
  for (const child of children) {
    if (child.parent) continue;
    child.parent = node;
    listNodes(child, nodes);
  }
  return nodes;
}

/**
 * The text of a method, a getter or a setter parses only inside an object literal.
 * @param {string} source
 * @returns {{ text: string, program: Node }}
 */
function parseProgram(source) {
  let problem;
  for (const text of [`(${source}\n)`, `({${source}\n})`]) {
    try {
      return { text, program: acorn.parse(text, OPTIONS) };
    } catch (error) {
      problem ??= /** @type {Error} */ (error).message;
    }
  }
  throw new Obstacle(`text that does not parse by itself (${problem})`);
}

/**
 * @param {string} source as `Function.prototype.toString` gives it
 * @returns {Parsed}
 */
function parseFunction(source) {
  const { text, program } = parseProgram(source);
  const { expression } = program.body[0];
  const isMethod = expression.type === "ObjectExpression";
  const root = isMethod ? expression.properties[0]?.value : expression;
  if (!/^(Arrow)?(Function|Class)Expression$/.test(root?.type)) {
    throw new Obstacle("text that is not a function");
  }
  const settings = { ecmaVersion: 2022, impliedStrict: true, ignoreEval: true };
  const scopes = eslintScope.analyze(program, { ...settings, fallback: "iteration" });
  const nameScope = scopes.scopes.find((it) => it.block === root && it.functionExpressionScope);
  const outside = scopes.scopes[0].through.filter((use) => isWithin(use.identifier, root));
  const free = [...outside, ...(nameScope?.variables[0].references ?? [])];
  return { text, root, isMethod, nodes: listNodes(root), scopes, free };
}

/**
 * @param {Node} node
 * @param {Node} outer
 */
const isWithin = (node, outer) => outer.start <= node.start && node.end <= outer.end;

/**
 * @param {string} text
 * @param {Node} node
 * @param {(node: Node) => string | undefined} replace gives a node's new text, if it has any
 * @returns {string}
 */
function print(text, node, replace) {
  return replace(node) ?? printChildren(text, node, replace);
}

/** @type {typeof print} */
function printChildren(text, node, replace) {
  let printed = "";
  let at = node.start;
  for (const child of node.children) {
    // The key and the value of `{ x }` overlap.
    if (child.start < at) continue;
    printed += text.slice(at, child.start) + print(text, child, replace);
    at = child.end;
  }
  return printed + text.slice(at, node.end);
}

/**
 * The function, field or static block that gives `this` its value at a node, if it is in the text.
 * @param {Node} node
 * @returns {Node | undefined}
 */
function ownerOfThis(node) {
  for (let inner = node, outer = node.parent; outer; inner = outer, outer = outer.parent) {
    if (/^(FunctionExpression|FunctionDeclaration|StaticBlock)$/.test(outer.type)) return outer;
    if (outer.type === "PropertyDefinition" && outer.value === inner) return outer;
  }
  return undefined;
}

/**
 * Whether the node is assigned, updated or deleted.
 * @param {Node} node
 * @returns {boolean}
 */
function isTarget(node) {
  const { parent } = node;
  switch (parent.type) {
    case "AssignmentExpression":
    case "AssignmentPattern":
    case "ForInStatement":
    case "ForOfStatement":
      return parent.left === node;
    case "UpdateExpression":
    case "ArrayPattern":
    case "RestElement":
      return true;
    case "UnaryExpression":
      return parent.operator === "delete";
    case "Property":
      return parent.value === node && parent.parent.type === "ObjectPattern";
    case "ChainExpression":
      return isTarget(parent);
    default:
      return false;
  }
}

/**
 * The member expression that the node is the object of.
 * @param {Node} node
 * @returns {Node | undefined}
 */
function memberOf(node) {
  const { parent } = node;
  return parent.type === "MemberExpression" && parent.object === node ? parent : undefined;
}

/**
 * The `b` of `a.b`.
 * @param {Node | undefined} node
 * @returns {string | undefined}
 */
const memberName = (node) =>
  node?.type === "MemberExpression" && !node.computed ? node.property.name : undefined;

module.exports = {
  isTarget,
  isWithin,
  listNodes,
  memberName,
  memberOf,
  ownerOfThis,
  parseFunction,
  print,
  printChildren,
};
