"use strict";
// The `scope` option: a copy of a function whose outer variables are the given ones.

const { sourceOf } = require("./capture/built-ins");
const { madeHere } = require("./capture/capture");
const { readScopes } = require("./capture/closures");
const { portableOf } = require("./capture/portable");
const { GLOBALS, Obstacle } = require("./graph/format");
const { RecentMap } = require("./recent-map");

/** @type {RecentMap<string, Function>} */
const makers = new RecentMap();

/**
 * @param {Function} fn
 * @param {import("./capture/closures").Variables | undefined} scope
 * @returns {Function} `fn` itself if a copy could not do the same
 */
function withScope(fn, scope) {
  if (scope === undefined) return fn;
  const source = sourceOf(fn);
  let portable;
  try {
    portable = portableOf(source);
  } catch (error) {
    if (error instanceof Obstacle) return fn;
    throw error;
  }
  const { names, ownName, parsed } = portable;
  const isListed = (/** @type {string} */ name) => Object.hasOwn(scope, name);
  if (portable.assignments.size > 0 || (names.includes("this") && !isListed("this"))) return fn;

  const wanted = names.filter((name) => name !== ownName);
  const isComplete = wanted.every((name) => isListed(name) || GLOBALS.includes(name));
  const holders = [scope, ...((!isComplete && readScopes(fn)) || [])];
  /** @type {import("./capture/closures").Variables} */
  const variables = Object.create(null);
  for (const name of wanted) {
    const holder = holders.find((it) => Object.hasOwn(it, name));
    // It may not be initialised yet, and then reading it must throw.
    if (holder && holder !== scope && holder[name] === undefined) return fn;
    if (holder) variables[name] = holder[name];
    else if (!(name in globalThis)) return fn;
  }

  const parameters = Object.keys(variables).filter((name) => name !== "this");
  const expression = parsed.isMethod ? `Object.values(${parsed.text})[0]` : parsed.text;
  const body = `"use strict"; return ${expression};`;
  const make = makers.obtain(`${parameters} ${body}`, () => new Function(...parameters, body));
  const copy = make.apply(
    variables.this,
    parameters.map((name) => variables[name]),
  );
  madeHere.set(copy, { variables, scope });
  return copy;
}

module.exports = { withScope };
