// `module`.
"use strict";

const { newRequire, nodeModuleNames } = require("./engine");
const { declareMissing, throwArgumentValue } = require("./errors");

function createRequire(file) {
  let path = `${file}`;
  if (path.startsWith("file:")) path = require("./url").fileURLToPath(path);
  else if (!require("./path").isAbsolute(path)) {
    const reason = "must be a file URL object, file URL string, or absolute path string";
    throwArgumentValue("filename", file, reason);
  }
  // A folder stands for a file in it.
  return newRequire(
    path.endsWith("/") || path.endsWith(require("./path").sep) ? path + "noop.js" : path,
  );
}

const builtinModules = nodeModuleNames.trim().split(" ");
const isBuiltin = (name) =>
  builtinModules.includes(`${name}`.replace(/^node:/, "")) ||
  /^node:(sea|test(\/reporters)?)$/.test(name);

module.exports = { builtinModules, createRequire, isBuiltin };
declareMissing(module.exports, "module", "Module findSourceMap register syncBuiltinESMExports");
