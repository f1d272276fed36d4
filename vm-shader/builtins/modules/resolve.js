// Finds and compiles the files of modules. Node's own modules have paths that start with `node:`.

function codedError(code, message) {
  return withCode(new Error(message), code);
}

// Whether the path starts as `C:\` does.
function hasDrive(path) {
  return stringHasAt(path, ":\\", 1);
}

function directoryOf(path) {
  let end = path.length - 1;
  while (end >= 0 && __unit(path, end) !== 0x2f && __unit(path, end) !== 0x5c) end--;
  return end < 0 ? "." : substring(path, 0, __max(end, hasDrive(path) ? 3 : 1));
}

function isNodeModule(path) {
  return stringHasAt(path, "node:", 0);
}

function isJsonFile(path) {
  return stringHasAt(path, ".json", path.length - 5);
}

function isPathSpecifier(specifier) {
  return stringHasAt(specifier, ".", 0) || stringHasAt(specifier, "/", 0);
}

// What an import names is a URL, in which `%20` is a space.
function pathOfImport(specifier, referrer) {
  if (stringHasAt(specifier, "data:", 0)) throwUnsupported("importing a data: URL");
  if (hasText(specifier, "?")) throwUnsupported("a query in an import: " + specifier);
  const isEscaped = isPathSpecifier(specifier) && hasText(specifier, "%");
  if (!isEscaped && !stringHasAt(specifier, "file:", 0)) return specifier;
  const { URL, fileURLToPath, pathToFileURL } = loadNodeFile("url");
  return flatten(fileURLToPath(new URL(specifier, pathToFileURL(referrer))));
}

// `condition` is "import" or "require".
function resolveSpecifier(specifier, referrer, condition) {
  specifier = flatten(specifier);
  if (isNodeModule(specifier)) return specifier;
  if (listHasWord(NODE_MODULE_NAMES, specifier)) return flatten("node:" + specifier);
  const isImport = condition === "import";
  const target = isImport ? pathOfImport(specifier, referrer) : specifier;
  const reply = __host.resolveModule(target, flatten(referrer), condition);
  if (__hasTag(reply, TAG_STRING)) return reply;
  const origin = isImport ? " imported from " + referrer : "";
  if (reply !== undefined) throw codedError(__load(reply, 1), __load(reply, 2) + origin);
  if (isImport) throw codedError("ERR_MODULE_NOT_FOUND", missingImport(target, referrer) + origin);
  const stack = [referrer];
  let message = `Cannot find module '${specifier}'\nRequire stack:\n- ${referrer}`;
  for (let module = commonJsCache?.[referrer]?.parent; module; module = module.parent) {
    if (positionIn(stack, module.filename) >= 0) break;
    __append(stack, module.filename);
    message += `\n- ${module.filename}`;
  }
  const error = new Error(message);
  __define(error, "code", "MODULE_NOT_FOUND");
  __define(error, "requireStack", stack);
  throw error;
}

function missingImport(specifier, referrer) {
  const isPath = isPathSpecifier(specifier) || hasDrive(specifier);
  if (!isPath) return `Cannot find package '${specifier}'`;
  return `Cannot find module '${loadNodeFile("path").resolve(directoryOf(referrer), specifier)}'`;
}

function readJsonFile(path) {
  const bytes = loadNodeFile("file-calls").callFiles("open", "readFile", path);
  const text = decodeBytes(newTypedView(CLASS_UINT8, bytes, 0, bufferByteLength(bytes)), "utf8");
  try {
    return parseJson(__unit(text, 0) === 0xfeff ? substring(text, 1, text.length) : text);
  } catch (error) {
    error.message = `${path}: ${error.message}`;
    throw error;
  }
}

// The file's top level, or `undefined` if it is data or one of node's own.
function compileModule(path) {
  if (isNodeModule(path) || isJsonFile(path)) return undefined;
  if (stringHasAt(path, ".node", path.length - 5)) throwUnsupported("the native addon " + path);
  const reply = __host.compileFile(flatten(path));
  if (__hasTag(reply, TAG_OBJECT)) return reply;
  if (__hasTag(reply, TAG_STRING)) throw new Error(reply);
  const error = newError(syntaxErrorPrototype, __load(reply, 1));
  error.stack = __load(reply, 2);
  throw error;
}

function isEsModule(topLevel) {
  return topLevel !== undefined && (recordFlagsOf(topLevel) & FUNCTION_IS_ASYNC) !== 0;
}
