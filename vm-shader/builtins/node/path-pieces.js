// What the POSIX and Windows forms of `path` have in common.
"use strict";

const { requireType, throwArgumentType } = require("./errors");

const requirePath = (path, name = "path") => requireType(path, name, "string");

// The names with no `.`, and no `..` but those that leave a relative path's start.
function simplified(names, isAbsolute) {
  const kept = [];
  for (const name of names) {
    if (name === "" || name === ".") continue;
    if (name !== "..") kept.push(name);
    else if (kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (!isAbsolute) kept.push(name);
  }
  return kept;
}

// What `parse` gives.
function partsOf(root, dir, base) {
  const dot = base === ".." ? -1 : base.lastIndexOf(".");
  const ext = dot > 0 ? base.slice(dot) : "";
  return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
}

function formatWith(separator, parts) {
  if (typeof parts !== "object" || parts === null) {
    throwArgumentType("pathObject", "of type object", parts);
  }
  const { root, dir, base, name, ext } = parts;
  const dot = ext && !ext.startsWith(".") ? "." : "";
  const last = base || `${name || ""}${dot}${ext || ""}`;
  return dir && dir !== root ? `${dir}${separator}${last}` : (root || "") + last;
}

// What `basename` gives, where `base` is the last name in the path.
function withoutSuffix(path, base, suffix) {
  if (requirePath(suffix, "suffix") === path) return "";
  return base !== suffix && base.endsWith(suffix)
    ? base.slice(0, base.length - suffix.length)
    : base;
}

module.exports = { formatWith, partsOf, requirePath, simplified, withoutSuffix };
