// `url.parse`, `url.format` and `url.resolve`, which are older than `URL` and far more lenient.
"use strict";

const { requireType, throwArgumentType, throwCoded, throwUnsupported } = require("./errors");
const { Url, URLSearchParams, domainToASCII } = require("./url");

// These have a host after two slashes, and a path that starts with one.
const HAS_SLASHES = /^(https?|ftp|gopher|file|wss?):$/;
const AUTHORITY = /^(?:([^/?#]*)@)?([^/?#\s"%';<>\\^`{|}]*)(.*)$/s;

const escapeUnit = (unit) => "%" + unit.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0");

function queryOf(text) {
  const query = Object.create(null);
  for (const [name, value] of new URLSearchParams("&" + text)) {
    if (!(name in query)) query[name] = value;
    else if (Array.isArray(query[name])) query[name].push(value);
    else query[name] = [query[name], value];
  }
  return query;
}

function textOfQuery(query) {
  const isPlain = (value) =>
    ["string", "bigint", "boolean"].includes(typeof value) || Number.isFinite(value);
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().map((value) => [name, isPlain(value) ? value : ""].map(encodeURIComponent)),
  );
  return pairs.map((pair) => pair.join("=")).join("&");
}

// Gives what follows the host.
function readHost(url, text) {
  const authority = text.replace(/^[^/?#]*/, (start) => start.replace(/[\t\n\r]/g, ""));
  const [, auth, host, rest] = AUTHORITY.exec(authority);
  if (auth !== undefined) url.auth = decodeURIComponent(auth);
  const [, name, port] = /^(.*?)(?::(\d*))?$/s.exec(host.toLowerCase());
  const isIpv6 = /^\[.*\]$/.test(name);
  if (!isIpv6 && name.includes(":")) throwUnsupported("url.parse with a port that is not a number");
  const ascii = name.length > 255 ? "" : /[^ -~]|xn--/.test(name) ? domainToASCII(name) : name;
  if (!isIpv6 && (/[[\]]/.test(name) || (!ascii && name && name.length <= 255))) {
    throwCoded(TypeError, "ERR_INVALID_URL", "Invalid URL");
  }
  url.port = port || null;
  url.host = ascii + (port ? ":" + port : "");
  url.hostname = isIpv6 ? name.slice(1, -1) : ascii;
  return isIpv6 && rest[0] !== "/" ? "/" + rest : rest;
}

function parse(input, parsesQuery = false, slashesMeanHost = false) {
  if (input instanceof Url) return input;
  const url = new Url();
  let rest = requireType(input, "url", "string").replace(/^[\0- \xa0\ufeff]+/, "");
  while (/[\0- \xa0\ufeff]/.test(rest.slice(-1))) rest = rest.slice(0, -1);
  rest = rest.replace(/^[^?#]*/, (start) => start.replaceAll("\\", "/"));

  // A plain path is left as it is.
  const isPlain = !slashesMeanHost && /^\/\/?(?!\/)[^\s#@?]*(\?[^\s#]*)?$/.test(rest);
  url.protocol = /^[a-z\d.+-]+:/i.exec(rest)?.[0].toLowerCase() ?? null;
  rest = rest.slice(url.protocol?.length);
  const isScript = url.protocol === "javascript:";
  const mayHaveHost = slashesMeanHost || url.protocol || /^\/\/[^@/]+@[^@/]+/.test(rest);
  if (!isPlain && !isScript) {
    if (mayHaveHost && rest.startsWith("//")) [url.slashes, rest] = [true, rest.slice(2)];
    if (url.slashes || (url.protocol && !HAS_SLASHES.test(url.protocol))) {
      rest = readHost(url, rest);
    }
    rest = rest.replace(/[\t\n\r "'<>\\^`{|}]/g, escapeUnit);
  }

  const [, pathname, search = null, hash = null] = /^([^?#]*)(\?[^#]*)?(#.*)?$/s.exec(rest);
  url.hash = hash;
  url.search = search;
  url.query = parsesQuery ? queryOf(search?.slice(1) ?? "") : (search?.slice(1) ?? null);
  url.pathname = pathname || (url.hostname && HAS_SLASHES.test(url.protocol) ? "/" : null);
  if (url.pathname || search) url.path = (url.pathname ?? "") + (search ?? "");
  url.href = format(url);
  return url;
}

function hostOf({ auth, host, hostname, port }) {
  if (!host && !hostname) return "";
  const user = auth ? encodeURIComponent(auth).replaceAll("%3A", ":") + "@" : "";
  const name = /^[^[].*:|^:/.test(hostname) ? `[${hostname}]` : hostname;
  return user + (host || name + (port ? ":" + port : ""));
}

function format(url) {
  if (typeof url === "string") url = parse(url);
  if (typeof url !== "object" || url === null) {
    throwArgumentType("urlObject", "one of type object or string", url);
  }
  const startingWith = (mark, text) => (!text || text[0] === mark ? text || "" : mark + text);
  const protocol = url.protocol ? url.protocol.replace(/:?$/, ":") : "";
  const query = typeof url.query === "object" && url.query ? textOfQuery(url.query) : "";
  const search = startingWith("?", url.search || query).replaceAll("#", "%23");
  let host = hostOf(url);
  let pathname = (url.pathname || "").replace(/[#?]/g, escapeUnit);
  if (url.slashes || (host && HAS_SLASHES.test(protocol))) {
    [host, pathname] = ["//" + host, startingWith("/", pathname)];
  } else if (protocol === "file:") {
    host = "//";
  }
  return protocol + host + pathname + search + startingWith("#", url.hash);
}

// A path that has no root keeps the `..` that lead out of it.
function withoutDots(pathname) {
  const isRooted = pathname[0] === "/";
  const names = pathname.split("/").slice(isRooted ? 1 : 0);
  const kept = [];
  for (const name of names) {
    if (name === ".." && kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (name !== "." && !(name === ".." && isRooted)) kept.push(name);
  }
  if (/\/\.\.?$/.test(pathname)) kept.push("");
  return (isRooted ? "/" : "") + kept.join("/");
}

function resolve(from, to) {
  const [base, link] = [from, to].map((text) => parse(text, false, true));
  const isForeign = link.protocol && link.protocol !== base.protocol;
  if (isForeign && (link.host || !HAS_SLASHES.test(link.protocol))) return link.href;
  if (link.slashes && !link.protocol)
    return parse((base.protocol ?? "") + link.href, false, true).href;
  const isOdd = base.protocol && !HAS_SLASHES.test(base.protocol);
  if (isForeign || isOdd || (link.host === "" && !link.pathname?.startsWith("/"))) {
    throwUnsupported(`url.resolve from ${from} to ${to}. Use new URL(to, from)`);
  }
  const url = { ...base, hash: link.hash, search: link.search };
  if (link.host !== null) {
    url.auth = link.auth ?? (link.host === base.host ? base.auth : null);
    Object.assign(url, { host: link.host, hostname: link.hostname, pathname: link.pathname });
  } else if (link.pathname) {
    const folder = (base.pathname ?? (base.host ? "/" : "")).replace(/[^/]*$/, "");
    url.pathname = (link.pathname[0] === "/" ? "" : folder) + link.pathname;
  } else {
    url.search ??= base.search;
    return format(url);
  }
  return format({ ...url, pathname: url.pathname && withoutDots(url.pathname) });
}

module.exports = { format, parse, resolve };
