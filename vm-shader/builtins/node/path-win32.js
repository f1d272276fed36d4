// `path.win32`. Archivers use it on every platform, to check the names that they are given.
"use strict";

const { declareMissing } = require("./errors");
const posix = require("./path-posix");
const { formatWith, partsOf, requirePath, simplified, withoutSuffix } = require("./path-pieces");

// A drive, or a server and its share.
const DEVICE = /^[a-z]:|^[\\/]{2}[^\\/]+[\\/]+[^\\/]+/i;
// Simplifying a path also takes `\\.` and `\\?` alone for devices.
const DEVICE_OR_NAMESPACE = new RegExp(`^[\\\\/]{2}[.?](?=[\\\\/]+[^\\\\/])|${DEVICE.source}`, "i");
const RESERVED_START = /^(?:CON|PRN|AUX|NUL|(?:COM|LPT)[1-9\xb9\xb2\xb3]):/i;

const isSeparator = (character) => character === "/" || character === "\\";
const namesIn = (text, isRooted) => simplified(text.split(/[\\/]/), isRooted);

// `root` is as it was written, and `device` has plain separators.
function split(path, pattern = DEVICE) {
  const written = pattern.exec(requirePath(path))?.[0] ?? "";
  const isShare = written.length > 2;
  const root = path.slice(0, written.length + (isSeparator(path[written.length]) ? 1 : 0));
  return {
    root,
    device: isShare ? "\\" + written.replace(/[\\/]+/g, "\\") : written,
    isRooted: isShare || root !== written,
    rest: path.slice(root.length),
  };
}

const isAbsolute = (path) => split(path).isRooted;

function normalize(path) {
  const { device, isRooted, rest } = split(path, DEVICE_OR_NAMESPACE);
  const reserved = RESERVED_START.exec(path)?.[0] ?? "";
  let tail = namesIn(rest.slice(reserved.length), isRooted).join("\\") || (isRooted ? "" : ".");
  if (tail !== "" && isSeparator(path.at(-1))) tail += "\\";
  if (isRooted) return `${device}\\${tail}`;
  // A relative path must not come to look like one that names a device.
  const isMisleading = device === "" && (/^[a-z]:/i.test(tail) || /:[\\/]|.:$/s.test(path));
  return (reserved || isMisleading ? ".\\" : "") + reserved + device + tail;
}

function join(...paths) {
  const given = paths.filter((path) => requirePath(path) !== "");
  const whole = given.join("\\");
  // Only the first path can start the name of a share.
  const isShare = /^[\\/]{2}[^\\/]/.test(given[0] ?? "");
  return normalize(isShare ? whole : whole.replace(/^[\\/]{2,}/, "\\"));
}

// Windows keeps a working folder for each drive.
function workingFolderOn(device) {
  if (device === "") return process.cwd();
  const folder = process.env["=" + device] || process.cwd();
  const isElsewhere = folder.slice(0, 2).toLowerCase() !== device.toLowerCase();
  return isElsewhere && folder[2] === "\\" ? device + "\\" : folder;
}

function resolve(...paths) {
  let [device, isRooted, tail] = ["", false, ""];
  for (let k = paths.length - 1; k >= -1 && !(isRooted && device); k--) {
    const path = k < 0 ? workingFolderOn(device) : requirePath(paths[k], `paths[${k}]`);
    const next = split(path, DEVICE_OR_NAMESPACE);
    if (device && next.device && device.toLowerCase() !== next.device.toLowerCase()) continue;
    device ||= next.device;
    if (!isRooted) [isRooted, tail] = [next.isRooted, `${next.rest}\\${tail}`];
  }
  return device + (isRooted ? "\\" : "") + namesIn(tail, isRooted).join("\\") || ".";
}

function relative(from, to) {
  const whole = resolve(requirePath(to, "to"));
  const [start, end] = [resolve(requirePath(from, "from")), whole].map((path) =>
    path.split("\\").filter(Boolean),
  );
  let shared = 0;
  while (shared < start.length && start[shared].toLowerCase() === end[shared]?.toLowerCase()) {
    shared++;
  }
  // There is no way from one device to another.
  if (shared === 0 && start.length > 0 && end.length > 0) return whole;
  return [...start.slice(shared).fill(".."), ...end.slice(shared)].join("\\");
}

// Where the last name starts and ends. It does not look before `least`.
function lastName(path, least) {
  let end = path.length;
  while (end > least && isSeparator(path[end - 1])) end--;
  let start = end;
  while (start > least && !isSeparator(path[start - 1])) start--;
  return [start, end];
}

function parse(path) {
  const { root } = split(path);
  const [start, end] = lastName(path, root.length);
  const dir = start > root.length ? path.slice(0, start - 1) : root;
  return partsOf(root, dir, path.slice(start, end));
}

// Unlike `parse`, it takes a share for a name.
const baseOf = (path) => path.slice(...lastName(path, /^[a-z]:/i.test(requirePath(path)) ? 2 : 0));

function toNamespacedPath(path) {
  if (typeof path !== "string" || path === "") return path;
  const whole = resolve(path);
  if (/^\\\\[^?.]/.test(whole)) return "\\\\?\\UNC\\" + whole.slice(2);
  if (/^[a-z]:\\/i.test(whole)) return "\\\\?\\" + whole;
  return whole.length > 2 ? whole : path;
}

Object.assign(exports, {
  basename: (path, suffix = "") => withoutSuffix(path, baseOf(path), suffix),
  delimiter: ";",
  dirname: (path) => parse(path).dir || ".",
  extname: (path) => partsOf("", "", baseOf(path)).ext,
  format: (parts) => formatWith("\\", parts),
  isAbsolute,
  join,
  normalize,
  parse,
  posix,
  relative,
  resolve,
  sep: "\\",
  toNamespacedPath,
  win32: exports,
});
declareMissing(exports, "path.win32", "matchesGlob");
