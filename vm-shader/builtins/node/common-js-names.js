// What to say of a name that is imported from a CommonJS module which lacks it.
"use strict";

const { readFileSync } = require("./fs");

const ASSIGNMENTS =
  /\bexports\s*(?:\.\s*([\w$]+)|\[\s*["']([^"']*)["']\s*\])\s*=(?!=)|defineProperty\(\s*(?:module\.)?exports\s*,\s*["']([^"']*)["']/g;

// Node goes by the source, so it has no complaint about a name that some other branch would assign.
exports.whyMissing = (path, specifier, name) => {
  for (const match of readFileSync(path, "utf8").matchAll(ASSIGNMENTS)) {
    if ((match[1] ?? match[2] ?? match[3]) === name) return undefined;
  }
  return `Named export '${name}' not found. The requested module '${specifier}' is a CommonJS module, which may not support all module.exports as named exports.
CommonJS modules can always be imported via the default export, for example using:

import pkg from '${specifier}';
const { ${name} } = pkg;
`;
};
