"use strict";
// The `scope` option: a copy of a function whose outer variables are the given ones.

const { sourceOf } = require("./capture/built-ins");
const { madeHere } = require("./capture/capture");
const { describeVariable, holderOf, isAmbient, readScopes } = require("./capture/closures");
const { portableOrNot } = require("./capture/portable");
const { GLOBALS } = require("./graph/format");
const { keepingLastMatch } = require("./last-match");
const { RecentMap } = require("./recent-map");

/** @type {RecentMap<string, Function>} */
const makers = new RecentMap();

/**
 * @param {Function} fn
 * @param {import("./capture/closures").Variables | undefined} scope
 * @returns {Function} `fn` itself if a copy could not do the same
 */
const withScope = (fn, scope) =>
  scope === undefined ? fn : keepingLastMatch(() => copyWithScope(fn, scope));

/**
 * @param {Function} fn
 * @param {import("./capture/closures").Variables} scope
 */
function copyWithScope(fn, scope) {
  const portable = portableOrNot(sourceOf(fn));
  if (!portable || !isSelfContained(portable)) return fn;
  const { names, ownName } = portable;
  const isListed = (/** @type {string} */ name) => Object.hasOwn(scope, name);
  if (names.includes("this") && !isListed("this")) return fn;

  const wanted = names.filter((name) => name !== ownName);
  const isComplete = wanted.every((name) => isListed(name) || GLOBALS.includes(name));
  const holders = [scope, ...((!isComplete && readScopes(fn)) || [])];
  /** @type {import("./capture/closures").Variables} */
  const variables = Object.create(null);
  for (const name of wanted) {
    const holder = holderOf(holders, name);
    // It may not be initialised yet, and then reading it must throw.
    if (holder && holder !== scope && describeVariable(holder, name)?.value === undefined)
      return fn;
    if (holder) variables[name] = holder[name];
    else if (!isAmbient(name)) return fn;
  }

  const { copy, bind } = copyOf(portable, Object.keys(variables), variables.this);
  bind(Object.values(variables));
  madeHere.set(copy, { variables, scope });
  return copy;
}

/** @param {import("./capture/portable").Portable} portable */
const isSelfContained = ({ asClass, assigned, outerPrivates, parsed, sloppyMeaning, usesSuper }) =>
  assigned.size + outerPrivates.size === 0 &&
  !(asClass || sloppyMeaning || usesSuper || parsed.root.async) &&
  !parsed.nodes.some((node) => node.type === "ImportExpression" || node.meta?.name === "import");

/**
 * Evaluates a function's text again, as strict code, with variables of its own.
 * @param {import("./capture/portable").Portable} portable
 * @param {string[]} names
 * @param {unknown} receiver for an arrow
 * @returns {{ copy: any, bind: (values: unknown[]) => void }} `bind` sets the variables
 */
function copyOf({ parsed }, names, receiver) {
  const expression = parsed.isMethod ? `Object.values(${parsed.text})[0]` : parsed.text;
  const targets = names.map((name) => (name === "this" ? "$$this" : name));
  const body = `"use strict"; ${targets.map((it) => `let ${it};`).join(" ")}
    return { copy: ${expression}, bind: ($$values) => void ([${targets}] = $$values) };`;
  return makers.obtain(body, () => new Function(body)).call(receiver);
}

module.exports = { copyOf, isSelfContained, withScope };
