// `URL`. The host parses it, and parses it again for each change.
"use strict";

const { inspect, urlBindings } = require("./engine");
const { declareMissing, throwCoded, throwUnsupported } = require("./errors");
const queries = require("./url-search-params");

const { INSPECT, URLSearchParams, asInterface, follow, requireArguments } = queries;
const { changeUrl, parseUrl } = urlBindings();

// In the order in which the host gives them.
const PARTS = "href protocol username password host hostname port pathname search hash".split(" ");
const [HREF, SEARCH] = [0, PARTS.indexOf("search")];
const HAS_ORIGIN = /^(https?|wss?|ftp):$/;

// The library takes a name such as `C:` for a drive in any URL, and drops empty names from a file's path.
const MISREAD = [
  /^[^?#]*(^|[/\\])[a-z][:|][/\\]([^?#]*[/\\])?(\.|%2e){2}/i,
  /^\s*file:([/\\]{4}|[/\\]*[a-z]\||[/\\]{2}[^/\\]+[/\\]([/\\]|[a-z][:|]))/i,
];
const TRUE_DRIVE = /^file:\/\/\/[a-z]:(?=\/(?![/\\]))/i;

function partsOf(input, base) {
  input = `${input}`;
  if (base === undefined) return parseUrl(input, "");
  const [href, protocol] = parseUrl(`${base}`, "") ?? [];
  if (href && !HAS_ORIGIN.test(protocol) && protocol !== "file:" && /^\/?\\/.test(input)) {
    throwUnsupported(`a backslash at the start of a relative ${protocol} URL`);
  }
  // The library wants just two slashes before a host.
  return (
    href && parseUrl(HAS_ORIGIN.test(protocol) ? input.replace(/^[/\\]{3,}/, "//") : input, href)
  );
}

function checkedPartsOf(input, base) {
  if (MISREAD[0].test(`${input}`.replace(TRUE_DRIVE, "")) || MISREAD[1].test(input)) {
    throwUnsupported(`the drive letter or the empty name in the URL ${input}`);
  }
  return partsOf(input, base);
}

function throwInvalid(input, base) {
  const error = Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL" });
  throw Object.assign(error, { input: `${input}` }, base === undefined ? {} : { base: `${base}` });
}

// Deep comparisons see only a URL's own properties.
const CONTENT = Symbol("content");
const CONTENT_DESCRIPTOR = {
  get() {
    return this.href;
  },
  enumerable: true,
};

class URL {
  #parts;
  #params;
  // The query is written out only when it is read, or else many appends would take quadratic time.
  #hasNewParams = false;

  constructor(input, base = undefined) {
    requireArguments(arguments.length, "url");
    input = `${input}`;
    this.#parts = checkedPartsOf(input, base) ?? throwInvalid(input, base);
    Object.defineProperty(this, CONTENT, CONTENT_DESCRIPTOR);
  }

  static canParse(input, base = undefined) {
    requireArguments(arguments.length, "url");
    return partsOf(input, base) !== undefined;
  }

  static parse(input, base = undefined) {
    requireArguments(arguments.length, "url");
    const parts = checkedPartsOf(`${input}`, base);
    return parts ? new URL(parts[HREF]) : null;
  }

  #read(index) {
    if (this.#hasNewParams) {
      this.#hasNewParams = false;
      this.#parts = changeUrl(this.#parts[HREF], "search", `${this.#params}`);
    }
    return this.#parts[index];
  }

  // A value that does not suit its part is ignored.
  #write(index, value) {
    const href = this.#read(HREF);
    const mayLoseSlash = this.protocol === "file:" || this.host === "";
    if (PARTS[index] === "pathname" && mayLoseSlash && value.startsWith("//")) {
      throwUnsupported(`setting a pathname that starts with // in ${href}`);
    }
    if (index === HREF)
      this.#parts =
        checkedPartsOf(value) ?? throwCoded(TypeError, "ERR_INVALID_URL", "Invalid URL");
    else this.#parts = changeUrl(href, PARTS[index], value) ?? this.#parts;
    if (this.#params && (index === HREF || index === SEARCH)) this.#followQuery(this.#params);
  }

  #followQuery(params) {
    return follow(params, this.#parts[SEARCH], () => (this.#hasNewParams = true));
  }

  toString() {
    return this.#read(HREF);
  }

  static {
    for (const [index, name] of PARTS.entries()) {
      Object.defineProperty(this.prototype, name, {
        get() {
          return this.#read(index);
        },
        set(value) {
          this.#write(index, `${value}`);
        },
        configurable: true,
      });
    }
  }

  get origin() {
    const owner = this.protocol === "blob:" ? URL.parse(this.pathname) : this;
    const schemes = owner === this ? HAS_ORIGIN : /^https?:$/;
    return schemes.test(owner?.protocol) ? `${owner.protocol}//${owner.host}` : "null";
  }

  get searchParams() {
    return (this.#params ??= this.#followQuery(new URLSearchParams()));
  }

  toJSON() {
    return this.#read(HREF);
  }

  [INSPECT](depth, options) {
    if (depth < 0) return `${this.constructor.name} {}`;
    const names = ["href", "origin", ...PARTS.slice(1, -1), "searchParams", "hash"];
    const shown = Object.fromEntries(names.map((name) => [name, this[name]]));
    return `${this.constructor.name} ${inspect(shown, { ...options, depth: 1 })}`;
  }
}
asInterface(URL.prototype, "URL");
declareMissing(URL, "URL", "createObjectURL revokeObjectURL");

exports.URL = URL;
