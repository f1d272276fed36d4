// `URL` and `url`, for the `file:` URLs by which modules find their neighbours.
"use strict";

const { inspect } = require("./engine");
const errors = require("./errors");
const path = require("./path");

const { declareMissing, requireType, throwArgumentType, throwCoded, throwUnsupported } = errors;

const PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(\?[^#]*)?(#.*)?$/is;
const ESCAPED_IN_PATHS = /[^!-~]+|["<>`{}]/g;
const ESCAPED_AFTER_PATHS = /[^!-~]+|["<>]/g;

const escape = (text, pattern) => text.toWellFormed().replace(pattern, encodeURIComponent);

// Unlike a file's path, a URL's keeps its empty names.
function removeDots(pathname) {
  const kept = [];
  const names = pathname.split("/").slice(1);
  for (const name of names) {
    if (name === "..") kept.pop();
    else if (name !== ".") kept.push(name);
  }
  if (names.at(-1) === "." || names.at(-1) === "..") kept.push("");
  return "/" + kept.join("/");
}

function refuseChange() {
  throwUnsupported("changing a URL");
}

class URL {
  #pathname;
  #search;
  #hash;

  constructor(input, base = undefined) {
    const text = `${input}`.trim().replace(/[\t\n\r]/g, "");
    const [, scheme, host, written, search, hash = ""] = PARTS.exec(text);
    if (scheme === undefined && base === undefined) {
      errors.throwTypeErrorWith("ERR_INVALID_URL", "Invalid URL");
    }
    if (scheme && scheme.toLowerCase() !== "file") throwUnsupported(`${scheme}: URLs`);
    if (host && host !== "localhost") throwUnsupported("file: URLs with a host");
    const start = base === undefined || host !== undefined ? undefined : new URL(base);
    const own = escape(written.replaceAll("\\", "/"), ESCAPED_IN_PATHS);
    const folder = start?.pathname.replace(/[^/]*$/, "") ?? "/";
    const keepsPath = own === "" && start !== undefined;
    this.#pathname = keepsPath ? start.pathname : removeDots(own[0] === "/" ? own : folder + own);
    this.#search = escape(search ?? (keepsPath ? start.search : ""), ESCAPED_AFTER_PATHS);
    this.#hash = escape(hash, ESCAPED_AFTER_PATHS);
  }

  get protocol() {
    return "file:";
  }

  get host() {
    return "";
  }

  get hostname() {
    return "";
  }

  get pathname() {
    return this.#pathname;
  }

  get search() {
    return this.#search === "?" ? "" : this.#search;
  }

  get hash() {
    return this.#hash === "#" ? "" : this.#hash;
  }

  get href() {
    return `file://${this.#pathname}${this.#search}${this.#hash}`;
  }

  [Symbol.for("nodejs.util.inspect.custom")](depth, options) {
    if (depth < 0) return this;
    const searchParams = {
      [Symbol.for("nodejs.util.inspect.custom")]: () => this.#showParameters(),
    };
    const { href, origin, protocol, username, password, host, hostname, port } = this;
    const start = { href, origin, protocol, username, password, host, hostname, port };
    const parts = {
      ...start,
      pathname: this.pathname,
      search: this.search,
      searchParams,
      hash: this.hash,
    };
    return "URL " + inspect(parts, { ...options, depth });
  }

  #showParameters() {
    const show = (text) => inspect(decodeURIComponent(text.replaceAll("+", " ")));
    const pairs = Array.from(this.search.slice(1).matchAll(/(?=[^&])([^&=]*)=?([^&]*)/g));
    const list = pairs.map(([, name, value]) => ` ${show(name)} => ${show(value)}`).join();
    return `URLSearchParams {${list}${list && " "}}`;
  }

  toString() {
    return this.href;
  }

  toJSON() {
    return this.href;
  }
}
for (const name of ["hash", "host", "hostname", "href", "pathname", "protocol", "search"]) {
  Object.defineProperty(URL.prototype, name, { set: refuseChange });
}
for (const name of ["origin", "password", "port", "username"]) {
  const value = name === "origin" ? "null" : "";
  Object.defineProperty(URL.prototype, name, { get: () => value, set: refuseChange });
}
errors.declareUnknown(URL.prototype, "URL", "searchParams");
declareMissing(URL, "URL", "canParse createObjectURL parse revokeObjectURL");

function fileURLToPath(url, options = undefined) {
  errors.refuseOptions(options, "url.fileURLToPath", "windows");
  if (typeof url !== "string" && !(url instanceof URL)) {
    throwArgumentType("path", "of type string or an instance of URL", url);
  }
  const { pathname } = new URL(url);
  if (/%2f/i.test(pathname)) {
    const message = "File URL path must not include encoded / characters";
    throwCoded(TypeError, "ERR_INVALID_FILE_URL_PATH", message);
  }
  return decodeURIComponent(pathname);
}

function pathToFileURL(file, options = undefined) {
  errors.refuseOptions(options, "url.pathToFileURL", "windows");
  let whole = path.resolve(requireType(file, "path", "string"));
  if (file.endsWith("/") && whole !== "/") whole += "/";
  const escaped = whole.replace(/[%?#\\[\]^|\s]/g, encodeURIComponent).replaceAll("~", "%7E");
  return new URL("file://" + escaped);
}

module.exports = { URL, fileURLToPath, pathToFileURL };
declareMissing(module.exports, "url", "URLSearchParams Url domainToASCII domainToUnicode format");
declareMissing(module.exports, "url", "parse resolve urlToHttpOptions");
