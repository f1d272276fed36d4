// What the services of `Intl` have in common: their options, and the shape of their classes.
"use strict";

const { declareMissing } = require("./errors");
const { available, canonicalList } = require("./intl-locales");

// Reads each option once. `owner` is the function that an error names.
class Options {
  constructor(owner, given) {
    if (given !== undefined && Object(given) !== given) checkPrimitive(owner, given);
    this.owner = owner;
    this.given = given === undefined ? { __proto__: null } : Object(given);
  }

  text(name) {
    const value = this.given[name];
    return value === undefined ? undefined : `${value}`;
  }

  flag(name) {
    const value = this.given[name];
    return value === undefined ? undefined : !!value;
  }

  choice(name, choices, fallback) {
    const value = this.text(name);
    if (value === undefined) return fallback;
    return choices.includes(value) ? value : this.throwOutOfRange(name, value);
  }

  throwOutOfRange(name, value) {
    throw new RangeError(`Value ${value} out of range for ${this.owner} options property ${name}`);
  }

  count(name, least, most, fallback) {
    return countOf(this.given[name], name, least, most, fallback);
  }

  // The value of a keyword of locales, such as a calendar.
  keyword(name) {
    const value = this.text(name);
    if (value === undefined || /^[a-z\d]{3,8}(-[a-z\d]{3,8})*$/i.test(value)) return value;
    throw new RangeError(`Invalid ${name} : ${value}`);
  }

  // Both ways of matching give the same locale.
  checkMatcher() {
    this.choice("localeMatcher", MATCHERS);
  }
}

// The older services take any primitive but `null`.
function checkPrimitive(owner, given) {
  if (/List|Segmenter/.test(owner)) throw new TypeError("invalid_argument");
  if (given !== null) return;
  if (/Date/.test(owner)) throw new TypeError("Cannot convert undefined or null to object");
  throw new TypeError(`${owner} called on null or undefined`);
}

const MATCHERS = ["lookup", "best fit"];

function countOf(value, name, least, most, fallback) {
  if (value === undefined) return fallback;
  const count = +value;
  if (!(count >= least && count <= most)) throw new RangeError(`${name} value is out of range.`);
  return Math.floor(count);
}

// Gives back the object that it is given, so that a subclass can add a private field to that.
class Adopter {
  constructor(object) {
    return object;
  }
}

function defineHidden(target, members) {
  for (const key of Reflect.ownKeys(members)) {
    const descriptor = Object.getOwnPropertyDescriptor(members, key);
    Object.defineProperty(target, key, { ...descriptor, enumerable: false });
  }
}

// `make(locales, options)` gives an instance's workings: a function for each of `methods`, and
// `resolved()`. The three oldest services have a `bound` method, and can be called without `new`.
function defineService(name, make, { bound, methods = [], missing = "" }) {
  const title = "Intl." + name;

  class Instance extends Adopter {
    #workings;

    constructor(object, workings) {
      super(object);
      this.#workings = workings;
    }

    static workingsOf(object, method) {
      if (Object(object) === object && #workings in object) return object.#workings;
      const receiver = Object(object) === object ? "#<Object>" : String(object);
      const message = `Method ${title}.prototype.${method} called on incompatible receiver`;
      throw new TypeError(`${message} ${receiver}`);
    }
  }

  function Service(locales = undefined, options = undefined) {
    if (!new.target && !bound) throw new TypeError(`Constructor ${title} requires 'new'`);
    const workings = make(canonicalList(locales), new Options(title, options));
    return new Instance(new.target ? this : Object.create(Service.prototype), workings);
  }
  Object.defineProperty(Service, "name", { value: name });

  defineHidden(Service, {
    supportedLocalesOf(locales, options = undefined) {
      const requested = canonicalList(locales);
      new Options(`${title}.supportedLocalesOf`, options).checkMatcher();
      return requested.filter((tag) => available(name, tag));
    },
  });
  const { prototype } = Service;
  defineHidden(prototype, {
    resolvedOptions() {
      const entries = Object.entries(Instance.workingsOf(this, "resolvedOptions").resolved());
      return Object.fromEntries(entries.filter((entry) => entry[1] !== undefined));
    },
  });
  for (const method of methods) {
    defineHidden(prototype, {
      [method](value, unit = undefined) {
        return Instance.workingsOf(this, method)[method](value, unit);
      },
    });
  }
  if (bound) {
    defineHidden(prototype, {
      get [bound]() {
        return Instance.workingsOf(this, bound)[bound];
      },
    });
  }
  Object.defineProperty(prototype, Symbol.toStringTag, { value: title, configurable: true });
  declareMissing(prototype, title + ".prototype", missing);
  return Service;
}

// Adds to what `formatToParts` gives. Literals that meet become one.
function addPart(parts, type, value) {
  if (value === "") return;
  const last = parts[parts.length - 1];
  if (type === "literal" && last?.type === type) last.value += value;
  else parts.push({ type, value });
}

function textOfParts(parts) {
  let text = "";
  for (let k = 0; k < parts.length; k++) text += parts[k].value;
  return text;
}

module.exports = { Options, addPart, countOf, defineService, textOfParts };
