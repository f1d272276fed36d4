// `URL` and `url`, for the `file:` URLs by which modules find their neighbours.
"use strict";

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
for (const name of ["origin", "password", "port", "searchParams", "username"]) {
  Object.defineProperty(URL.prototype, name, { get: () => throwUnsupported("URL." + name) });
}
declareMissing(URL, "URL", "canParse createObjectURL parse revokeObjectURL");

function fileURLToPath(url) {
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

function pathToFileURL(file) {
  let whole = path.resolve(requireType(file, "path", "string"));
  if (file.endsWith("/") && whole !== "/") whole += "/";
  const escaped = whole.replace(/[%?#\\[\]^|\s]/g, encodeURIComponent).replaceAll("~", "%7E");
  return new URL("file://" + escaped);
}

module.exports = { URL, fileURLToPath, pathToFileURL };
declareMissing(module.exports, "url", "URLSearchParams Url domainToASCII domainToUnicode format");
declareMissing(module.exports, "url", "parse resolve urlToHttpOptions");
