// CommonJS modules, and the start of a program that is a module of either kind.

// `require.cache`, once something needs it.
let commonJsCache = undefined;
let mainCommonJsModule = undefined;

function newCommonJsModule(filename) {
  const path = directoryOf(filename);
  return { id: filename, path, exports: {}, filename, loaded: false, children: [] };
}

function newRequire(module) {
  const { filename } = module;
  const resolve = (specifier) => {
    if (__hasTag(specifier, TAG_STRING)) return resolveSpecifier(specifier, filename, "require");
    throwTypeError(`The "id" argument must be of type string. Received ${inspectValue(specifier)}`);
  };
  const require = (specifier) => requirePath(resolve(specifier));
  __define(require, "resolve", resolve);
  __define(require, "main", mainCommonJsModule);
  __define(require, "cache", (commonJsCache ??= newObject(null)));
  return require;
}

// `topLevel` may be given if the file has been compiled already.
function requirePath(path, topLevel = undefined) {
  const known = commonJsCache?.[path];
  if (known !== undefined) return known.exports;
  if (findModuleRecord(path)?.call !== undefined) return requireEsModule(path, undefined);
  topLevel ??= compileModule(path);
  if (isEsModule(topLevel)) return requireEsModule(path, topLevel);
  const module = newCommonJsModule(path);
  runCommonJs(module, topLevel);
  return module.exports;
}

function runCommonJs(module, topLevel) {
  const { exports, filename, path } = module;
  const require = newRequire(module);
  defineData(module, "require", require, PROPERTY_HIDDEN);
  commonJsCache[filename] = module;
  try {
    if (topLevel !== undefined) __call(topLevel, exports, exports, require, module, filename, path);
    else if (isNodeModule(filename)) module.exports = newNodeModule(filename);
    else module.exports = parseJson(readTextFile(filename));
    module.loaded = true;
  } finally {
    if (!module.loaded) delete commonJsCache[filename];
  }
}

function runMainModule(topLevel, path) {
  if (isEsModule(topLevel)) return runMainEsModule(path, topLevel);
  mainCommonJsModule = newCommonJsModule(path);
  mainCommonJsModule.id = ".";
  runCommonJs(mainCommonJsModule, topLevel);
}
