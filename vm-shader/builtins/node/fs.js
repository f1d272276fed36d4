// `fs`, for whole files, folders and the standard streams.
"use strict";

const { bytesOf, encodingOf, findEncoding, viewBytes } = require("./bytes");
const { decodeBytes, takeWriteFailure, withCode, writeBytes } = require("./engine");
const errors = require("./errors");
const { flagsOf, modeOf, optionsOf, pathOf, switchOf } = require("./file-arguments");
const { callFiles, systemError, textOfPath, tryFiles } = require("./file-calls");
const { Dirent, Stats, constants } = require("./file-kinds");
const { withCallback, withPromise } = require("./later");

const { declareMissing, refuseOptions, requireInteger, throwUnsupported } = errors;

const bufferFrom = (source) => require("./buffer").Buffer.from(source);
const isFolder = (status) => (status?.[1] & constants.S_IFMT) === constants.S_IFDIR;
const isUtf8 = (encoding) => !encoding || findEncoding(encoding) === "utf8";

// A name in the encoding that the options ask for. It is given as text or as an `ArrayBuffer`.
function encodeName(name, encoding) {
  if (typeof name === "string" && isUtf8(encoding)) return name;
  return encoding === "buffer" ? bufferFrom(name) : bufferFrom(name).toString(encoding);
}

function throwDescriptor(descriptor) {
  throwUnsupported(`this use of file descriptor ${descriptor}`);
}

function writeStream(descriptor, bytes) {
  if (descriptor !== 1 && descriptor !== 2) throwDescriptor(descriptor);
  if (!writeBytes(descriptor, bytes)) throw systemError(takeWriteFailure()[2], "write");
  return bytes.length;
}

function writeWhole(file, data, options, usualFlag) {
  options = optionsOf(options);
  const flags = flagsOf(options.flag || usualFlag);
  const flush = switchOf(options, "flush") ? constants.O_SYNC : 0;
  const bytes = bytesOf(data, "data", options.encoding);
  if (typeof file === "number") writeStream(file, bytes);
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
  refuseOptions(options, "fs." + syscall, "bigint");
  try {
    return new Stats(callFiles(syscall, call, pathOf(path)));
  } catch (error) {
    const isMissing = error.code === "ENOENT" || error.code === "ENOTDIR";
    if (!isMissing || options?.throwIfNoEntry !== false) throw error;
  }
}

// Gives the first folder that it had to make. `whole` is the path that an error names.
function makeFolders(path, mode, whole = path) {
  const parent = /^(.*[^/])\/+[^/]+\/*$/s.exec(path)?.[1] ?? "";
  const isParentMissing = parent !== "" && tryFiles("fileStatus", parent) === undefined;
  const first = isParentMissing ? makeFolders(parent, mode, whole) : undefined;
  try {
    callFiles("mkdir", "makeFolder", path, mode);
    return first ?? path;
  } catch (error) {
    if (isFolder(tryFiles("fileStatus", path))) return first;
    error.message = error.message.replace(`'${path}'`, () => `'${whole}'`);
    throw Object.assign(error, { path: whole });
  }
}

// Links are removed, and never followed. Names are bytes, since some may not be UTF-8.
function removeTree(path) {
  if (!isFolder(callFiles("lstat", "linkStatus", path))) {
    return callFiles("unlink", "removeFile", path);
  }
  for (const [name] of callFiles("scandir", "listFolder", path, 1)) {
    removeTree(require("./buffer").Buffer.concat([path, "/", name].map(bufferFrom)));
  }
  callFiles("rmdir", "removeFolder", path);
}

function listFolder(folder, { encoding, withFileTypes }) {
  const entries = callFiles("scandir", "listFolder", folder, isUtf8(encoding) ? 0 : 1);
  return entries.map(([name, kind]) => {
    name = encodeName(name, encoding);
    return withFileTypes ? new Dirent(name, kind, folder) : name;
  });
}

// Node's promise form takes the folders that it has found from the end, and the others from the start.
function listTree(root, options, takesLatestFolder) {
  const { join, relative } = require("./path");
  const found = [];
  const folders = [root];
  for (let next = 0; next < folders.length;) {
    const folder = takesLatestFolder ? folders.pop() : folders[next++];
    for (const entry of listFolder(folder, { encoding: options.encoding, withFileTypes: true })) {
      const path = join(folder, entry.name);
      const followsLink = entry.isSymbolicLink() && !options.withFileTypes;
      if (entry.isDirectory() || (followsLink && isFolder(tryFiles("fileStatus", path)))) {
        folders.push(path);
      }
      found.push(options.withFileTypes ? entry : relative(root, path));
    }
  }
  return found;
}

function readFolder(path, options, takesLatestFolder) {
  options = optionsOf(options);
  if (!switchOf(options, "recursive")) return listFolder(pathOf(path), options);
  return listTree(pathOf(path), options, takesLatestFolder);
}

function realPath(syscall, path, options) {
  const { encoding } = optionsOf(options);
  return encodeName(callFiles(syscall, "realPath", path), encoding);
}

// Node's own form resolves `..` before it follows links, and its error names the first part to fail.
function realPathByParts(path, options) {
  const whole = require("./path").resolve(textOfPath(pathOf(path)));
  try {
    return realPath("lstat", whole, options);
  } catch (error) {
    for (let end = 0; end >= 0 && error.errno !== undefined;) {
      end = whole.indexOf("/", end + 1);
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
    if (typeof file === "number" && file !== 0) throwDescriptor(file);
    const memory =
      file === 0
        ? callFiles("read", "readStandardInput")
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
  writeSync(descriptor, data, offset, length, position) {
    const isText = typeof data === "string";
    if (isText) position = offset;
    else if (typeof offset === "object" && offset !== null) ({ offset, length, position } = offset);
    if (Number.isInteger(position) && position >= 0) throwUnsupported("fs.writeSync at a position");
    if (isText) return writeStream(descriptor, bytesOf(data, "buffer", length));
    const bytes = bytesOf(data, "buffer");
    const rest = bytes.subarray(requireInteger(offset ?? 0, "offset", 0, bytes.length, "&&"));
    if (length > rest.length) errors.throwOutOfRange("length", `<= ${rest.length}`, length);
    if (length < 0) errors.throwOutOfRange("length", ">= 0", length);
    return writeStream(descriptor, rest.subarray(0, length ?? rest.length));
  },
});

const MISSING = `chmod chown close copyFile cp fchmod fchown fdatasync fstat fsync ftruncate futimes
  lchown link lutimes open opendir read readlink readv statfs symlink truncate utimes writev`;
declareMissing(exports, "fs", MISSING);
declareMissing(exports, "fs", MISSING, "Sync");
declareMissing(promises, "fs.promises", MISSING + " lchmod watch");
declareMissing(exports, "fs", "Dir ReadStream WriteStream createReadStream createWriteStream");
declareMissing(exports, "fs", "exists openAsBlob unwatchFile watch watchFile write");
