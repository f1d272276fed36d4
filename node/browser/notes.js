// Reads what the bundler plugin has noted of a function. `plugin/note.mjs` describes the notes.

import { parseFunction, print } from "../lib/capture/syntax.js";
import { Obstacle } from "../lib/graph/format.js";
import { RecentMap } from "../lib/recent-map.js";
import { Mark, Notes } from "../plugin/note.mjs";

/** @typedef {import("../lib/capture/syntax").Node} Node */
/** @typedef {import("../lib/capture/frames").Handle} Handle */

/** @type {RecentMap<string, string[]>} */
const paths = new RecentMap();
/** @type {RecentMap<string, string>} */
const plainTexts = new RecentMap();
/** @type {WeakMap<Function, Map<string, Handle>>} */
const handles = new WeakMap();

/** @type {(node: Node) => string | undefined} A minifier may write a string as a template. */
const stringOf = (node) => node?.quasis?.[0].value.cooked ?? node?.value;

/**
 * What an accessor reads or assigns: a variable, and then keys if a bundler has made it a member.
 * @type {(node: Node) => string[]} none if a bundler has put a constant in its place
 */
function pathOf(node) {
  if (node?.type === "Identifier") return [node.name];
  if (node?.type === "ThisExpression") return ["this"];
  if (node?.type === "BlockStatement") return pathOf(node.body[0]?.argument);
  if (node?.type === "AssignmentExpression") return pathOf(node.left);
  if (node?.type !== "MemberExpression") return [];
  const key = node.computed ? stringOf(node.property) : node.property.name;
  const start = pathOf(node.object);
  return start.length > 0 && key !== undefined ? [...start, key] : [];
}

/** @param {Function} accessor */
const pathIn = (accessor) =>
  paths.obtain(String(accessor), () => pathOf(parseFunction(String(accessor)).root.body));

/** @type {(members: [string[], Function][]) => () => object} Stands for a module's namespace. */
function namespaceReader(members) {
  const namespace = {};
  return () => {
    for (const [keys, get] of members) {
      const holder = keys.slice(0, -1).reduce((it, key) => (it[key] ??= {}), Object(namespace));
      holder[String(keys.at(-1))] = get();
    }
    return namespace;
  };
}

/** @param {[string, Function][]} accessors */
function readAccessors(accessors) {
  /** @type {Map<string, { get?: any, set?: any, members: [string[], Function][] }>} */
  const found = new Map();
  for (const [, accessor] of accessors) {
    const [name, ...keys] = pathIn(accessor);
    if (name === undefined) continue;
    const variable = found.get(name) ?? { members: [] };
    found.set(name, variable);
    if (keys.length === 0) variable[accessor.length > 0 ? "set" : "get"] = accessor;
    else if (accessor.length === 0) variable.members.push([keys, accessor]);
  }
  return new Map(
    [...found].map(([name, { get, set, members }]) => [
      name,
      { get: get ?? namespaceReader(members), set: set ?? (() => {}) },
    ]),
  );
}

/**
 * @param {Function} fn
 * @returns {Map<string, Handle> | undefined} its outer variables, if the plugin has seen it
 */
export function notedVariables(fn) {
  const accessors = Notes.of(fn);
  if (accessors && !handles.has(fn)) handles.set(fn, readAccessors(accessors()));
  return handles.get(fn);
}

/**
 * The scope with the names that the function's variables have in its text, after any bundling.
 * @param {Function} fn
 * @param {Record<string, any>} scope with the names in the source
 */
export function inNamesOfText(fn, scope) {
  const renamed = { ...scope };
  for (const name of notedVariables(fn)?.keys() ?? []) delete renamed[name];
  for (const [nameInSource, get] of Notes.of(fn)?.() ?? []) {
    const [listed, member] = nameInSource.split(".");
    if (get.length > 0 || !Object.hasOwn(scope, listed)) continue;
    const value = member === undefined ? scope[listed] : scope[listed]?.[member];
    const path = pathIn(get);
    if (path.length === 1) renamed[path[0]] = value;
    else if (!Object.is(get(), value)) {
      throw new TypeError(
        `\`scope\` cannot replace \`${nameInSource}\`, which the bundler has fixed`,
      );
    }
  }
  return renamed;
}

/**
 * @param {any} node a class, or an instance
 * @returns {import("../plugin/note.mjs").Field[]} its private fields, those of parents first
 */
export function notedFields(node) {
  if (typeof node === "function") return Notes.privates.get(node)?.().statics ?? [];
  const prototype = Object.getPrototypeOf(node);
  if (prototype === null) return [];
  const owner = Object.getOwnPropertyDescriptor(prototype, "constructor")?.value;
  return [...notedFields(prototype), ...(Notes.privates.get(owner)?.().instance ?? [])];
}

/** @param {string} source */
function removeNotes(source) {
  const { text, root, isMethod } = parseFunction(source);
  /** @type {(node: Node) => string | undefined} */
  const replace = (node) => {
    const mark = node.type === "CallExpression" && stringOf(node.arguments[0]);
    if (mark === Mark.STATEMENT) return " void 0";
    return mark === Mark.VALUE ? `(${print(text, node.arguments[1], replace)})` : undefined;
  };
  return text.slice(isMethod ? "({".length : "(".length, root.start) + print(text, root, replace);
}

/** @param {string} source Gives a function's text without the notes of the functions inside it. */
export function withoutNotes(source) {
  if (!source.includes(Mark.VALUE) && !source.includes(Mark.STATEMENT)) return source;
  try {
    return plainTexts.obtain(source, () => removeNotes(source));
  } catch (error) {
    // Whoever parses it next says why it cannot be moved.
    if (error instanceof Obstacle) return source;
    throw error;
  }
}
