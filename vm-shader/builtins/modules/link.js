// Loads graphs of ES modules and connects imports to exports. An export is a *reader*: a function
// that gives the variable's value. A *foreign* module is one that `require` loads, and has no `call`.

const MODULE_LOADED = 0;
const MODULE_LINKED = 1;
// Its dependencies are being started, so reaching it again means a cycle.
const MODULE_STARTING = 2;
const MODULE_STARTED = 3;

// A table of records by path, once there are any.
let moduleRecords = undefined;

function findModuleRecord(path) {
  const entry = moduleRecords === undefined ? -1 : tableFind(moduleRecords, flatten(path));
  return entry < 0 ? undefined : tableValue(moduleRecords, entry);
}

function declareModule(module, specifiers, imports, exports, reExports) {
  module.specifiers = specifiers;
  module.imports = imports;
  module.exports = exports;
  module.reExports = reExports;
}

function urlOfModule(path) {
  if (isNodeModule(path)) return path;
  // Most paths need no escapes, and so no `url` module.
  let at = 0;
  while (at < path.length && isLetterDigitOr("/._-", __unit(path, at))) at++;
  return at === path.length ? "file://" + path : loadNodeFile("url").pathToFileURL(path).href;
}

function newImportMeta(path) {
  const url = urlOfModule(flatten(path));
  const resolve = (specifier) => {
    specifier = flatText(specifier);
    // A path need not lead to a file.
    if (isPathSpecifier(specifier)) return new (loadNodeFile("url").URL)(specifier, url).href;
    return urlOfModule(resolveSpecifier(specifier, path, "import"));
  };
  return { __proto__: null, dirname: directoryOf(path), filename: path, resolve, url };
}

// Makes the record, and runs an ES module up to its first pause.
function newModuleRecord(path, topLevel) {
  const module = {
    path,
    topLevel,
    state: MODULE_LOADED,
    call: undefined,
    // Settles when the module has run.
    promise: undefined,
    specifiers: [],
    dependencies: [],
    imports: [],
    exports: [],
    reExports: [],
    namespace: undefined,
    // What a foreign module exports, or what `require` made of an ES module.
    value: undefined,
    // A foreign module's data properties as they were when it had run, which is what imports see.
    named: newObject(null),
  };
  if (isEsModule(topLevel)) {
    module.call = __call(topLevel, undefined, module, newImportMeta(path));
  }
  module.promise =
    module.call === undefined ? newPromise() : __peek(module.call, ASYNC_CALL_PROMISE);
  // Whoever asks for the module reports its failure.
  __store(module.promise, PROMISE_IS_HANDLED, true);
  tableAdd((moduleRecords ??= newTable()), flatten(path), module, 0);
  return module;
}

function loadModule(path, topLevel) {
  const known = findModuleRecord(path);
  if (known !== undefined) return known;
  return newModuleRecord(
    path,
    topLevel ?? (commonJsCache?.[path] ? undefined : compileModule(path)),
  );
}

// Loads and links a module and all that it needs. After a failure it can be tried again.
function linkedModule(path, topLevel) {
  const graph = [loadModule(path, topLevel)];
  for (let at = 0; at < graph.length; at++) {
    const { specifiers, dependencies, path: referrer } = graph[at];
    for (let k = 0; k < specifiers.length; k++) {
      if (k === dependencies.length) {
        __append(dependencies, loadModule(resolveSpecifier(specifiers[k], referrer, "import")));
      }
      const needed = dependencies[k];
      if (needed.state === MODULE_LOADED && positionIn(graph, needed) < 0) __append(graph, needed);
    }
  }
  const readers = [];
  for (let at = 0; at < graph.length; at++) __append(readers, importedReaders(graph[at]));
  for (let at = 0; at < graph.length; at++) {
    const module = graph[at];
    if (module.state !== MODULE_LOADED) continue;
    module.state = MODULE_LINKED;
    if (module.call !== undefined) resumeCoroutine(module.call, RESUME_NEXT, readers[at]);
  }
  return graph[0];
}

function dependencyOf(module, specifier) {
  return module.dependencies[positionIn(module.specifiers, specifier)];
}

function importError(module, message) {
  const error = newError(syntaxErrorPrototype, message);
  error.stack = `${errorSummary(error)}\n    at ${module.path}`;
  return error;
}

// The names of a CommonJS module are known only once it has run, so this comes after linking.
function requireCommonJsName(module, specifier, name) {
  const source = dependencyOf(module, specifier);
  if (source.call !== undefined || name === undefined || name === "default") return;
  const { value, path } = source;
  if (moduleOutcome(source) !== PROMISE_FULFILLED || isNodeModule(path)) return;
  if (__hasTag(value, TAG_OBJECT) && hasOwn(value, name)) return;
  const message = loadNodeFile("common-js-names").whyMissing(path, specifier, name);
  if (message !== undefined) throw importError(module, message);
}

function requireCommonJsNames(module) {
  const { imports, reExports } = module;
  for (let k = 0; k < imports.length; k += 2)
    requireCommonJsName(module, imports[k], imports[k + 1]);
  for (let k = 0; k < reExports.length; k += 3) {
    requireCommonJsName(module, reExports[k + 1], reExports[k + 2]);
  }
}

function importedReaders(module) {
  const { imports } = module;
  const readers = [];
  for (let k = 0; k < imports.length; k += 2) {
    const name = imports[k + 1];
    const reader = findExport(dependencyOf(module, imports[k]), name, []);
    if (!reader) {
      const fault =
        reader === null
          ? "contains conflicting star exports for name"
          : "does not provide an export named";
      throw importError(module, `The requested module '${imports[k]}' ${fault} '${name}'`);
    }
    __append(readers, reader);
  }
  return readers;
}

// The reader of an export, or of the namespace if there is no name. It is `undefined` if there is
// none, and `null` if there are several. `asked` has the modules and names that led here.
function findExport(module, name, asked) {
  if (name === undefined) return () => namespaceOf(module);
  if (module.call === undefined) {
    if (name === "default") return () => module.value;
    const { path } = module;
    if (isJsonFile(path) || (isNodeModule(path) && !(name in requirePath(path)))) return undefined;
    return () => (name in module.named ? module.named : module.value)[name];
  }
  for (let k = 0; k < asked.length; k += 2) {
    if (asked[k] === module && asked[k + 1] === name) return undefined;
  }
  __append(asked, module);
  __append(asked, name);
  const { exports, reExports } = module;
  const own = positionIn(exports, name);
  if (own >= 0) return exports[own + 1];
  for (let k = 0; k < reExports.length; k += 3) {
    if (reExports[k] !== name) continue;
    return findExport(dependencyOf(module, reExports[k + 1]), reExports[k + 2], asked);
  }
  return name === "default" ? undefined : findStarExport(module, name, asked);
}

function findStarExport(module, name, asked) {
  const { reExports } = module;
  let found = undefined;
  for (let k = 0; k < reExports.length; k += 3) {
    if (reExports[k] !== undefined) continue;
    const source = dependencyOf(module, reExports[k + 1]);
    if (source.call === undefined && positionIn(foreignNames(source), name) < 0) continue;
    const reader = findExport(source, name, asked);
    if (reader === undefined) continue;
    found = found === undefined || found === reader ? reader : null;
  }
  return found;
}

// A foreign module's names are known only once it has run.
function foreignNames(module) {
  const value = requirePath(module.path, module.topLevel);
  return __hasTag(value, TAG_OBJECT) ? enumerableOwnKeys(value) : [];
}

// Adds every name that the module might export, perhaps more than once.
function appendExportNames(names, module, visited) {
  if (positionIn(visited, module) >= 0) return;
  __append(visited, module);
  if (module.call === undefined) return void joinLists(names, foreignNames(module));
  const { exports, reExports } = module;
  for (let k = 0; k < exports.length; k += 2) __append(names, exports[k]);
  for (let k = 0; k < reExports.length; k += 3) {
    if (reExports[k] !== undefined) __append(names, reExports[k]);
    else appendExportNames(names, dependencyOf(module, reExports[k + 1]), visited);
  }
}

function namespaceOf(module) {
  return (module.namespace ??= newNamespace(module, false));
}

function newNamespace(module, isMarked) {
  const names = isMarked ? ["default", "__esModule"] : ["default"];
  appendExportNames(names, module, []);
  sortList(names, compareStrings);
  const namespace = newObject(null);
  for (let k = 0; k < names.length; k++) {
    const isMark = isMarked && names[k] === "__esModule";
    const reader = isMark ? () => true : findExport(module, names[k], []);
    if (!reader) continue;
    const attributes = PROPERTY_ACCESSOR | PROPERTY_ENUMERABLE;
    defineData(namespace, names[k], newAccessor(reader, undefined), attributes);
  }
  defineData(namespace, symbolToStringTag, "Module", 0);
  preventExtensions(namespace);
  return namespace;
}
