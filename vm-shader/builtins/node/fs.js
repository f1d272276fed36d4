// `fs`. This file has whole files and folders, and loads the rest when that is first used.
"use strict";

const { bytesOf, encodingOf, viewBytes } = require("./bytes");
const { decodeBytes, defineLazy, withCode } = require("./engine");
const errors = require("./errors");
const { flagsOf, modeOf, optionsOf, pathOf, switchOf } = require("./file-arguments");
const calls = require("./file-calls");
const { Dirent, Stats, constants, statsFrom } = require("./file-kinds");
const {
  bufferFrom,
  encodeName,
  isFolder,
  makeFolders,
  readFolder,
  removeTree,
} = require("./folders");
const { withCallback, withPromise } = require("./later");

const { callFiles, callOnDescriptor, descriptorOf, textOfPath, tryFiles } = calls;
const { declareMissing, requireInteger } = errors;

const CUSTOM_PROMISE = Symbol.for("nodejs.util.promisify.custom");

function writeWhole(file, data, options, usualFlag) {
  options = optionsOf(options);
  const flags = flagsOf(options.flag || usualFlag);
  const flush = switchOf(options, "flush") ? constants.O_SYNC : 0;
  const bytes = bytesOf(data, "data", options.encoding);
  if (descriptorOf(file) !== undefined) calls.writeAll(descriptorOf(file), bytes, -1);
  else
    callFiles(
      "open",
      "writeFile",
      pathOf(file),
      bytes,
      flags | flush,
      modeOf(options.mode ?? 0o666),
    );
}

function statsOf(syscall, call, path, options) {
  try {
    return statsFrom(callFiles(syscall, call, pathOf(path)), options);
  } catch (error) {
    const isMissing = error.code === "ENOENT" || error.code === "ENOTDIR";
    if (!isMissing || options?.throwIfNoEntry !== false) throw error;
  }
}

function realPath(syscall, path, options) {
  const { encoding } = optionsOf(options);
  return encodeName(callFiles(syscall, "realPath", path), encoding);
}

// Node's own form resolves `..` before it follows links, and its error names the first part to fail.
function realPathByParts(path, options) {
  const { parse, resolve, sep } = require("./path");
  const whole = resolve(textOfPath(pathOf(path)));
  try {
    return realPath("lstat", whole, options);
  } catch (error) {
    for (let end = parse(whole).root.length; end >= 0 && error.errno !== undefined;) {
      end = whole.indexOf(sep, end + 1);
      const part = end < 0 ? whole : whole.slice(0, end);
      callFiles("lstat", "linkStatus", part);
      callFiles("stat", "fileStatus", part);
    }
    throw error;
  }
}

function throwIsFolder(path) {
  const message = `Path is a directory: rm returned EISDIR (is a directory) ${path}`;
  const error = Object.defineProperty(new Error(message), "name", { value: "SystemError" });
  const info = { code: "EISDIR", message: "is a directory", path, syscall: "rm", errno: 21 };
  throw Object.assign(withCode(error, "ERR_FS_EISDIR"), { info, errno: 21, syscall: "rm", path });
}

// Each has three forms: `readFileSync`, `readFile` with a callback, and `promises.readFile`.
const operations = {
  readFile(file, options) {
    const { encoding, flag } = optionsOf(options);
    const memory =
      descriptorOf(file) !== undefined
        ? callOnDescriptor("read", "readRest", descriptorOf(file))
        : callFiles("open", "readFile", pathOf(file), flagsOf(flag ?? "r"));
    return encoding ? decodeBytes(viewBytes(memory), encodingOf(encoding)) : bufferFrom(memory);
  },
  writeFile: (file, data, options) => writeWhole(file, data, options, "w"),
  appendFile: (file, data, options) => writeWhole(file, data, options, "a"),
  stat: (path, options) => statsOf("stat", "fileStatus", path, options),
  lstat: (path, options) => statsOf("lstat", "linkStatus", path, options),
  realpath: realPathByParts,
  unlink: (path) => callFiles("unlink", "removeFile", pathOf(path)),
  rename: (from, to) =>
    callFiles("rename", "renameFile", pathOf(from, "oldPath"), pathOf(to, "newPath")),
  access(path, mode) {
    callFiles("access", "checkAccess", pathOf(path), requireInteger(mode ?? 0, "mode", 0, 7, "&&"));
  },
  readdir: (path, options) => readFolder(path, options, false),
  mkdir(path, options) {
    const mode = modeOf((typeof options === "object" ? options?.mode : options) ?? 0o777);
    if (switchOf(options, "recursive")) return makeFolders(textOfPath(pathOf(path)), mode);
    callFiles("mkdir", "makeFolder", pathOf(path), mode);
  },
  mkdtemp(prefix, options) {
    const { encoding } = optionsOf(options);
    const start = pathOf(prefix, "prefix");
    const letters = callFiles("mkdtemp", "makeTemporaryFolder", start);
    return encodeName(textOfPath(start) + letters, encoding);
  },
  rmdir(path, options) {
    const target = pathOf(path);
    const isTree =
      switchOf(options, "recursive") && isFolder(callFiles("lstat", "linkStatus", target));
    if (isTree) removeTree(target);
    else callFiles("rmdir", "removeFolder", target);
  },
  rm(path, options) {
    const target = pathOf(path);
    const [force, recursive] = [switchOf(options, "force"), switchOf(options, "recursive")];
    const stats = statsOf("lstat", "linkStatus", target, { throwIfNoEntry: !force });
    if (stats?.isDirectory() && !recursive) throwIsFolder(textOfPath(target));
    if (stats) removeTree(target);
  },
};

const nativeRealPath = (path, options) => realPath("realpath", pathOf(path), options);
// Only the `Sync` forms heed `throwIfNoEntry`.
const laterOperations = {
  ...operations,
  stat: (path, options) => operations.stat(path, { bigint: options?.bigint }),
  lstat: (path, options) => operations.lstat(path, { bigint: options?.bigint }),
};
const promises = { constants };

for (const name of Object.keys(operations)) {
  exports[name + "Sync"] = operations[name];
  exports[name] = withCallback(laterOperations[name], "cb");
  promises[name] = withPromise(laterOperations[name]);
}
exports.realpathSync.native = nativeRealPath;
exports.realpath.native = withCallback(nativeRealPath, "cb");
promises.realpath = withPromise(nativeRealPath);
promises.readdir = withPromise((path, options) => readFolder(path, options, true));

Object.assign(exports, {
  Dirent,
  Stats,
  F_OK: constants.F_OK,
  R_OK: constants.R_OK,
  W_OK: constants.W_OK,
  X_OK: constants.X_OK,
  constants,
  promises,
  existsSync(path) {
    try {
      return tryFiles("fileStatus", pathOf(path)) !== undefined;
    } catch {
      return false;
    }
  },
  exists: (path, callback) =>
    withCallback(exports.existsSync)(path, (_, exists) => callback(exists)),
  createReadStream: (path, options) => new exports.ReadStream(path, options),
  createWriteStream: (path, options) => new exports.WriteStream(path, options),
});

for (const name of "chmod copyFile cp link opendir readlink symlink truncate utimes".split(" ")) {
  const operation = (...values) => require("./file-copies").operations[name](...values);
  exports[name + "Sync"] = operation;
  exports[name] = withCallback(operation, "cb");
  promises[name] = withPromise(operation);
}

const DESCRIPTOR_FUNCTIONS =
  "close fchmod fdatasync fstat fsync ftruncate futimes open read readv write writev";
for (const name of DESCRIPTOR_FUNCTIONS.split(" ")) {
  const operation = (...values) => require("./file-descriptors").operations[name](...values);
  exports[name + "Sync"] = operation;
  exports[name] = (...values) =>
    (require("./file-descriptors").callbackForms[name] ?? withCallback(operation, "cb"))(...values);
}

// What `util.promisify` makes of the functions that call back with two results, or with no error.
const promiseOfPair =
  (name, first, second) =>
  (...values) =>
    new Promise((resolve, reject) =>
      exports[name](...values, (error, count, data) =>
        error ? reject(error) : resolve({ [first]: count, [second]: data }),
      ),
    );
exports.read[CUSTOM_PROMISE] = promiseOfPair("read", "bytesRead", "buffer");
exports.readv[CUSTOM_PROMISE] = promiseOfPair("readv", "bytesRead", "buffers");
exports.write[CUSTOM_PROMISE] = promiseOfPair("write", "bytesWritten", "buffer");
exports.writev[CUSTOM_PROMISE] = promiseOfPair("writev", "bytesWritten", "buffer");
exports.exists[CUSTOM_PROMISE] = withPromise(exports.existsSync);

promises.open = (path, flags, mode) => require("./file-handle").open(path, flags, mode);
for (const [name, flag] of [
  ["writeFile", "w"],
  ["appendFile", "a"],
]) {
  const writeAtOnce = promises[name];
  promises[name] = (file, data, options) =>
    typeof data === "string" || ArrayBuffer.isView(data)
      ? writeAtOnce(file, data, options)
      : require("./file-handle").writeInPieces(file, data, options, flag);
}

defineLazy(exports, "Dir", () => require("./file-copies").Dir);
defineLazy(exports, "ReadStream", () => require("./file-streams").ReadStream);
defineLazy(exports, "WriteStream", () => require("./file-streams").WriteStream);

const MISSING = "chown fchown lchown lutimes statfs";
declareMissing(exports, "fs", MISSING + " openAsBlob unwatchFile watch watchFile");
declareMissing(exports, "fs", MISSING, "Sync");
declareMissing(promises, "fs.promises", "chown lchmod lchown lutimes statfs watch");
