// CommonJS modules, and the start of a program that is a module of either kind.

// `require.cache`, once something needs it.
let commonJsCache = undefined;
let mainCommonJsModule = undefined;

// The folders in which a file's packages are looked for, nearest first.
function packageFoldersOf(filename) {
  const folders = [];
  const separator = __host.platform() === "win32" ? "\\" : "/";
  const ending = flatten(separator + "node_modules");
  for (let folder = directoryOf(filename); ; folder = directoryOf(folder)) {
    const isTop = directoryOf(folder) === folder;
    if (!stringHasAt(folder, ending, folder.length - ending.length)) {
      const hasSeparator = stringHasAt(folder, separator, folder.length - 1);
      __append(folders, folder + (hasSeparator ? "node_modules" : ending));
    }
    if (isTop) return folders;
  }
}

function newCommonJsModule(filename, parent = undefined) {
  const path = directoryOf(filename);
  const module = { id: filename, path, exports: {}, filename, loaded: false, children: [] };
  defineLazy(module, "paths", () => packageFoldersOf(filename), 0);
  defineData(module, "parent", parent, PROPERTY_HIDDEN);
  if (parent !== undefined) parent.children[parent.children.length] = module;
  return module;
}

// For `require.resolve` with the `paths` option, which names the folders to start from.
function resolveFromFolders(specifier, folders) {
  for (let k = 0; ; k++) {
    try {
      return resolveSpecifier(specifier, `${folders[k]}/noop.js`, "require");
    } catch (error) {
      if (k + 1 >= folders.length) throw error;
    }
  }
}

function newRequire(module) {
  const { filename } = module;
  const locate = (specifier, folders) => {
    if (!__hasTag(specifier, TAG_STRING)) throwArgumentType("id", "of type string", specifier);
    if (folders !== undefined) return resolveFromFolders(specifier, folders);
    return resolveSpecifier(specifier, filename, "require");
  };
  const require = (specifier) => requirePath(locate(specifier), undefined, module);
  const resolve = (specifier, options = undefined) => {
    const path = locate(specifier, options?.paths);
    return isNodeModule(path) ? specifier : path;
  };
  __define(require, "resolve", resolve);
  __define(require, "main", mainCommonJsModule);
  __define(require, "cache", (commonJsCache ??= newObject(null)));
  return require;
}

// `topLevel` may be given if the file has been compiled already.
function requirePath(path, topLevel = undefined, parent = undefined) {
  if (isNodeModule(path)) return requireNodeModule(path);
  const known = commonJsCache?.[path];
  if (known !== undefined) return known.exports;
  if (findModuleRecord(path)?.call !== undefined) return requireEsModule(path, undefined);
  topLevel ??= compileModule(path);
  if (isEsModule(topLevel)) return requireEsModule(path, topLevel);
  const module = newCommonJsModule(path, parent);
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
    else module.exports = readJsonFile(filename);
    module.loaded = true;
  } finally {
    if (!module.loaded) delete commonJsCache[filename];
  }
}

function runMainModule(topLevel, path) {
  // Modules are known by their real paths. A script need not have come from a file, though.
  const reply = __host.realPath(path);
  if (__length(reply) === 1) path = __load(reply, 1);
  if (isEsModule(topLevel)) return runMainEsModule(path, topLevel);
  mainCommonJsModule = newCommonJsModule(path);
  mainCommonJsModule.id = ".";
  mainCommonJsModule.parent = null;
  runCommonJs(mainCommonJsModule, topLevel);
}
