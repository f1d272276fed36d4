// `path.posix`.
"use strict";

const { defineLazy } = require("./engine");
const { declareMissing } = require("./errors");
const { formatWith, partsOf, requirePath, simplified, withoutSuffix } = require("./path-pieces");

const isAbsolute = (path) => requirePath(path).startsWith("/");
const namesIn = (path) => simplified(path.split("/"), isAbsolute(path));

function normalize(path) {
  const root = isAbsolute(path) ? "/" : "";
  const inner = root + namesIn(path).join("/") || ".";
  return path.endsWith("/") && inner !== "/" ? inner + "/" : inner;
}

// On Windows it loses its drive.
function workingFolder() {
  const folder = process.cwd();
  return process.platform === "win32" ? folder.replaceAll("\\", "/").replace(/^[^/]*/, "") : folder;
}

function resolve(...paths) {
  let whole = "";
  for (let k = paths.length - 1; k >= 0 && !isAbsolute(whole); k--) {
    if (requirePath(paths[k], `paths[${k}]`) !== "") whole = `${paths[k]}/${whole}`;
  }
  return "/" + namesIn(isAbsolute(whole) ? whole : `${workingFolder()}/${whole}`).join("/");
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
  return partsOf(root, start > 1 && base !== "" ? path.slice(0, start - 1) : root, base);
}

function dirname(path) {
  const { dir } = parse(path);
  return dir === "/" && /^\/\/[^/]/.test(path) ? "//" : dir || ".";
}

Object.assign(exports, {
  basename: (path, suffix = "") => withoutSuffix(path, parse(path).base, suffix),
  delimiter: ":",
  dirname,
  extname: (path) => parse(path).ext,
  format: (parts) => formatWith("/", parts),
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
defineLazy(exports, "win32", () => require("./path-win32"));
