// `path`, in its POSIX form.
"use strict";

const { declareMissing, requireType, throwArgumentType, throwUnsupported } = require("./errors");

const requirePath = (path, name = "path") => requireType(path, name, "string");
const isAbsolute = (path) => requirePath(path).startsWith("/");

// The names in the path, with no `.`, and no `..` but those that leave a relative path's start.
function namesIn(path) {
  const names = [];
  for (const name of path.split("/")) {
    if (name === "" || name === ".") continue;
    if (name !== "..") names.push(name);
    else if (names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (!isAbsolute(path)) names.push(name);
  }
  return names;
}

function normalize(path) {
  const root = isAbsolute(path) ? "/" : "";
  const inner = root + namesIn(path).join("/") || ".";
  return path.endsWith("/") && inner !== "/" ? inner + "/" : inner;
}

function resolve(...paths) {
  let whole = "";
  for (let k = paths.length - 1; k >= 0 && !isAbsolute(whole); k--) {
    if (requirePath(paths[k], `paths[${k}]`) !== "") whole = `${paths[k]}/${whole}`;
  }
  return "/" + namesIn(isAbsolute(whole) ? whole : `${process.cwd()}/${whole}`).join("/");
}

function relative(from, to) {
  const start = namesIn(resolve(requirePath(from, "from")));
  const end = namesIn(resolve(requirePath(to, "to")));
  let shared = 0;
  while (shared < start.length && start[shared] === end[shared]) shared++;
  return [...start.slice(shared).fill(".."), ...end.slice(shared)].join("/");
}

function parse(path) {
  const root = isAbsolute(path) ? "/" : "";
  let end = path.length;
  while (path[end - 1] === "/") end--;
  const start = path.lastIndexOf("/", end - 1) + 1;
  const base = path.slice(start, end);
  const dot = base === ".." ? -1 : base.lastIndexOf(".");
  const ext = dot > 0 ? base.slice(dot) : "";
  const dir = start > 1 && base !== "" ? path.slice(0, start - 1) : root;
  return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
}

function format(parts) {
  if (typeof parts !== "object" || parts === null) {
    throwArgumentType("pathObject", "of type object", parts);
  }
  const { root, dir, base, name, ext } = parts;
  const dot = ext && !ext.startsWith(".") ? "." : "";
  const last = base || `${name || ""}${dot}${ext || ""}`;
  return dir && dir !== root ? `${dir}/${last}` : (root || "") + last;
}

function dirname(path) {
  const { dir } = parse(path);
  return dir === "/" && /^\/\/[^/]/.test(path) ? "//" : dir || ".";
}

function basename(path, suffix = "") {
  const { base } = parse(path);
  if (requirePath(suffix, "suffix") === path) return "";
  return base !== suffix && base.endsWith(suffix)
    ? base.slice(0, base.length - suffix.length)
    : base;
}

Object.assign(exports, {
  basename,
  delimiter: ":",
  dirname,
  extname: (path) => parse(path).ext,
  format,
  isAbsolute,
  join: (...paths) => normalize(paths.filter((path) => requirePath(path) !== "").join("/")),
  normalize,
  parse,
  posix: exports,
  relative,
  resolve,
  sep: "/",
  toNamespacedPath: (path) => path,
});
declareMissing(exports, "path", "matchesGlob");
Object.defineProperty(exports, "win32", { get: () => throwUnsupported("path.win32") });
