// `URLSearchParams`.
"use strict";

const { inspect, urlBindings } = require("./engine");
const { requireType, throwCoded } = require("./errors");

const { parseQuery } = urlBindings();

const INSPECT = Symbol.for("nodejs.util.inspect.custom");
const ITERATOR_NAME = "URLSearchParams Iterator";

const textOf = (value) => `${value}`.toWellFormed();

function requireArguments(count, ...names) {
  if (count >= names.length) return;
  const list = `"${names.join('" and "')}" argument${names.length > 1 ? "s" : ""}`;
  throwCoded(TypeError, "ERR_MISSING_ARGS", `The ${list} must be specified`);
}

const escapeMark = (mark) =>
  mark === "%20" ? "+" : "%" + mark.charCodeAt(0).toString(16).toUpperCase();
const escape = (text) => encodeURIComponent(text).replace(/[!'()~]|%20/g, escapeMark);

function pairOf(item) {
  const isIterable = Object(item) === item && typeof item[Symbol.iterator] === "function";
  const pair = isIterable ? Array.from(item, textOf) : [];
  if (pair.length === 2) return pair;
  const message = "Each query pair must be an iterable [name, value] tuple";
  throwCoded(TypeError, "ERR_INVALID_TUPLE", message);
}

function pairsOf(init) {
  if (init === undefined || init === null) return [];
  if (Object(init) !== init) return parseQuery(`${init}`.replace(/^\?/, ""));
  const iterate = init[Symbol.iterator];
  if (typeof iterate === "function") return Array.from(init, pairOf);
  if (iterate !== undefined && iterate !== null) {
    throwCoded(TypeError, "ERR_ARG_NOT_ITERABLE", "Query pairs must be iterable");
  }
  const keys = Reflect.ownKeys(init).filter((key) => ({}).propertyIsEnumerable.call(init, key));
  return [...new Map(keys.map((key) => [textOf(key), textOf(init[key])]))];
}

// It sees the changes that are made while it runs.
class PairIterator {
  #pairs;
  #pick;
  #position = 0;

  constructor(pairs, pick) {
    this.#pairs = pairs;
    this.#pick = pick;
  }

  next() {
    const pair = this.#pairs()[this.#position];
    if (pair === undefined) return { value: undefined, done: true };
    this.#position++;
    return { value: this.#pick(pair), done: false };
  }

  [INSPECT](depth, options) {
    if (depth < 0) return "[Object]";
    const rest = this.#pairs().slice(this.#position).map(this.#pick);
    const shown = rest.map((item) => inspect(item, { ...options, depth: depth - 1 }));
    const isTall = inspect(rest, { ...options, depth: depth - 1 }).includes("\n");
    return `${ITERATOR_NAME} {${isTall ? "\n  " + shown.join(",\n  ") : " " + shown.join(", ")} }`;
  }
}
Object.setPrototypeOf(
  PairIterator.prototype,
  Object.getPrototypeOf(Object.getPrototypeOf([].keys())),
);
delete PairIterator.prototype.constructor;

// `follow(params, query, onChange)` makes them those of a URL, which hears of each change.
let follow;

class URLSearchParams {
  #pairs;
  #onChange;

  static {
    follow = (params, query, onChange) => {
      params.#pairs = parseQuery(query.slice(1));
      params.#onChange = onChange;
      return params;
    };
  }

  constructor(init = undefined) {
    this.#pairs = pairsOf(init);
  }

  #keep(isWanted) {
    this.#pairs = this.#pairs.filter(isWanted);
    this.#onChange?.();
  }

  get size() {
    return this.#pairs.length;
  }

  append(name, value) {
    requireArguments(arguments.length, "name", "value");
    this.#pairs.push([textOf(name), textOf(value)]);
    this.#onChange?.();
  }

  delete(name, value = undefined) {
    requireArguments(arguments.length, "name");
    const matches = matcherFor(name, value);
    this.#keep((pair) => !matches(pair));
  }

  get(name) {
    requireArguments(arguments.length, "name");
    return this.#pairs.find(matcherFor(name))?.[1] ?? null;
  }

  getAll(name) {
    requireArguments(arguments.length, "name");
    return this.#pairs.filter(matcherFor(name)).map((pair) => pair[1]);
  }

  has(name, value = undefined) {
    requireArguments(arguments.length, "name");
    return this.#pairs.some(matcherFor(name, value));
  }

  set(name, value) {
    requireArguments(arguments.length, "name", "value");
    const own = [textOf(name), textOf(value)];
    const first = this.#pairs.findIndex(matcherFor(own[0]));
    this.#pairs[first < 0 ? this.#pairs.length : first] = own;
    this.#keep((pair) => pair === own || pair[0] !== own[0]);
  }

  sort() {
    this.#pairs.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0));
    this.#onChange?.();
  }

  entries() {
    return this.#iterate((pair) => [...pair]);
  }

  forEach(callback, receiver = undefined) {
    requireType(callback, "callback", "function");
    for (const [name, value] of this.#iterate((pair) => pair)) {
      callback.call(receiver, value, name, this);
    }
  }

  keys() {
    return this.#iterate((pair) => pair[0]);
  }

  values() {
    return this.#iterate((pair) => pair[1]);
  }

  #iterate(pick) {
    return new PairIterator(() => this.#pairs, pick);
  }

  toString() {
    return this.#pairs.map(([name, value]) => `${escape(name)}=${escape(value)}`).join("&");
  }

  [INSPECT](depth, options) {
    if (depth < 0) return "[Object]";
    const shown = this.#pairs.map((pair) => pair.map((it) => inspect(it, options)).join(" => "));
    const line = shown.join(", ");
    const body = line.length > options.breakLength ? `\n  ${shown.join(",\n  ")}` : ` ${line}`;
    return `${this.constructor.name} {${line && body + " "}}`;
  }
}

function matcherFor(name, value) {
  name = textOf(name);
  if (value !== undefined) value = textOf(value);
  return (pair) => pair[0] === name && (value === undefined || pair[1] === value);
}

// A class of the web's has a tag, and its members are enumerable.
function asInterface(prototype, name) {
  for (const key of Object.getOwnPropertyNames(prototype)) {
    if (key !== "constructor") Object.defineProperty(prototype, key, { enumerable: true });
  }
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}

asInterface(PairIterator.prototype, ITERATOR_NAME);
asInterface(URLSearchParams.prototype, "URLSearchParams");
Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, {
  value: URLSearchParams.prototype.entries,
  writable: true,
  configurable: true,
});

module.exports = { INSPECT, URLSearchParams, asInterface, follow, requireArguments };
