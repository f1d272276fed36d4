// Finds and compiles the files of modules. Node's own modules have paths that start with `node:`.

function codedError(code, message) {
  const error = new Error(message);
  __define(error, "code", code);
  return error;
}

function directoryOf(path) {
  let end = path.length - 1;
  while (end >= 0 && __unit(path, end) !== 0x2f && __unit(path, end) !== 0x5c) end--;
  return end < 0 ? "." : substring(path, 0, __max(end, 1));
}

function isNodeModule(path) {
  return stringHasAt(path, "node:", 0);
}

// `condition` is "import" or "require".
function resolveSpecifier(specifier, referrer, condition) {
  specifier = flatten(specifier);
  if (isNodeModule(specifier)) return specifier;
  if (listHasWord(NODE_MODULE_NAMES, specifier)) return "node:" + specifier;
  const path = __host.resolveModule(specifier, flatten(referrer), condition);
  if (path !== undefined) return path;
  const message = `Cannot find module '${specifier}'`;
  throw condition === "import"
    ? codedError("ERR_MODULE_NOT_FOUND", `${message} imported from ${referrer}`)
    : codedError("MODULE_NOT_FOUND", `${message}\nRequire stack:\n- ${referrer}`);
}

function readTextFile(path) {
  const reply = __host.readFile(flatten(path));
  if (__hasTag(reply, TAG_STRING)) return reply;
  if (!__load(reply, 1)) throw new Error(`${__load(reply, 2)}, open '${path}'`);
  throw codedError("ENOENT", `ENOENT: no such file or directory, open '${path}'`);
}

// The file's top level, or `undefined` if it is data or one of node's own.
function compileModule(path) {
  if (isNodeModule(path) || stringHasAt(path, ".json", path.length - 5)) return undefined;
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
