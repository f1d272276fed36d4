// `fs`, for whole files, folders and the standard streams.
"use strict";

const { bytesOf, findEncoding, viewBytes } = require("./bytes");
const { decodeBytes, kindOf, withCode, writeBytes } = require("./engine");
const errors = require("./errors");
const { callFiles, tryFiles } = require("./file-calls");
const { withCallback, withPromise } = require("./later");

const { declareMissing, refuseOptions, throwArgumentType } = errors;
const { throwArgumentValue, throwUnsupported } = errors;

const WRITE_FLAGS = /^[wa]x?\+?$/;

function pathOf(value, name = "path") {
  if (kindOf(value) === "Uint8Array") value = decodeBytes(value, "utf8");
  else if (value?.href && value.protocol) value = require("./url").fileURLToPath(value);
  if (typeof value !== "string") {
    throwArgumentType(name, "of type string or an instance of Buffer or URL", value);
  }
  if (value.includes("\0")) {
    throwArgumentValue(name, value, "must be a string, Uint8Array, or URL without null bytes");
  }
  return value;
}

function optionsOf(options) {
  if (typeof options === "string") options = { encoding: options };
  const encoding = options?.encoding;
  if (encoding && encoding !== "buffer" && !findEncoding(encoding)) {
    throwArgumentValue("encoding", encoding, "is invalid encoding");
  }
  return options ?? {};
}

function throwDescriptor(descriptor) {
  throwUnsupported(`this use of file descriptor ${descriptor}`);
}

function writeStream(descriptor, bytes) {
  if (descriptor !== 1 && descriptor !== 2) throwDescriptor(descriptor);
  writeBytes(descriptor, bytes);
  return bytes.length;
}

function writeWhole(file, data, options, usualFlag) {
  const { encoding, flag = usualFlag } = optionsOf(options);
  refuseOptions(options, "fs.writeFile", "mode");
  if (!WRITE_FLAGS.test(flag)) throwUnsupported(`writing a file with the flag ${flag}`);
  const bytes = bytesOf(data, "data", encoding);
  if (typeof file === "number") writeStream(file, bytes);
  else callFiles("open", "writeFile", pathOf(file), bytes, flag);
}

class Entry {
  #kind;

  constructor(kind) {
    this.#kind = kind;
  }

  isFile() {
    return this.#kind === "file";
  }

  isDirectory() {
    return this.#kind === "folder";
  }

  isSymbolicLink() {
    return this.#kind === "link";
  }
}

class Stats extends Entry {
  constructor([kind, size, atimeMs, mtimeMs, birthtimeMs]) {
    super(kind);
    Object.assign(this, { size, atimeMs, mtimeMs, birthtimeMs });
    const date = (time) => new Date(Math.round(time));
    Object.assign(this, {
      atime: date(atimeMs),
      mtime: date(mtimeMs),
      birthtime: date(birthtimeMs),
    });
  }
}
for (const name of "blksize blocks ctime ctimeMs dev gid ino mode nlink rdev uid".split(" ")) {
  Object.defineProperty(Stats.prototype, name, { get: () => throwUnsupported(`fs.Stats.${name}`) });
}

class Dirent extends Entry {
  constructor(name, parentPath) {
    super(tryFiles("linkStatus", `${parentPath}/${name}`)?.[0]);
    Object.assign(this, { name, parentPath, path: parentPath });
  }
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

// Gives the first folder that it had to make.
function makeFolders(path) {
  if (tryFiles("fileStatus", path)?.[0] === "folder") return undefined;
  const parent = require("./path").dirname(path);
  const first = parent === path || tryFiles("fileStatus", parent) ? undefined : makeFolders(parent);
  if (tryFiles("fileStatus", path)?.[0] !== "folder") callFiles("mkdir", "makeFolder", path);
  return first ?? path;
}

// Links are removed, and never followed.
function removeTree(path) {
  if (!statsOf("lstat", "linkStatus", path).isDirectory()) {
    return callFiles("unlink", "removeFile", path);
  }
  for (const name of callFiles("scandir", "listFolder", path)) removeTree(`${path}/${name}`);
  callFiles("rmdir", "removeFolder", path);
}

// Each has three forms: `readFileSync`, `readFile` with a callback, and `promises.readFile`.
const operations = {
  readFile(file, options) {
    const { encoding } = optionsOf(options);
    if (typeof file === "number" && file !== 0) throwDescriptor(file);
    const memory =
      file === 0
        ? callFiles("read", "readStandardInput")
        : callFiles("open", "readFile", pathOf(file));
    if (!encoding || encoding === "buffer") return require("./buffer").Buffer.from(memory);
    return decodeBytes(viewBytes(memory), findEncoding(encoding));
  },
  writeFile: (file, data, options) => writeWhole(file, data, options, "w"),
  appendFile: (file, data, options) => writeWhole(file, data, options, "a"),
  stat: (path, options) => statsOf("stat", "fileStatus", path, options),
  lstat: (path, options) => statsOf("lstat", "linkStatus", path, options),
  realpath: (path) => callFiles("lstat", "realPath", pathOf(path)),
  unlink: (path) => callFiles("unlink", "removeFile", pathOf(path)),
  rename: (from, to) =>
    callFiles("rename", "renameFile", pathOf(from, "oldPath"), pathOf(to, "newPath")),
  access(path, mode) {
    if (mode) throwUnsupported("fs.access with a mode");
    callFiles("access", "fileStatus", pathOf(path));
  },
  readdir(path, options) {
    refuseOptions(options, "fs.readdir", "recursive");
    const folder = pathOf(path);
    const names = callFiles("scandir", "listFolder", folder);
    return options?.withFileTypes ? names.map((name) => new Dirent(name, folder)) : names;
  },
  mkdir(path, options) {
    refuseOptions(typeof options === "number" ? { mode: true } : options, "fs.mkdir", "mode");
    if (options?.recursive) return makeFolders(pathOf(path));
    callFiles("mkdir", "makeFolder", pathOf(path));
  },
  mkdtemp(prefix) {
    const start = pathOf(prefix, "prefix");
    return start + callFiles("mkdtemp", "makeTemporaryFolder", start);
  },
  rmdir(path, options) {
    refuseOptions(options, "fs.rmdir", "recursive");
    callFiles("rmdir", "removeFolder", pathOf(path));
  },
  rm(path, options) {
    const target = pathOf(path);
    const stats = statsOf("lstat", "linkStatus", target, { throwIfNoEntry: !options?.force });
    if (stats?.isDirectory() && !options?.recursive) {
      const message = `Path is a directory: rm returned EISDIR (is a directory) ${target}`;
      throw Object.assign(withCode(new Error(message), "ERR_FS_EISDIR"), {
        errno: 21,
        path: target,
      });
    }
    if (stats) removeTree(target);
  },
};

const constants = { F_OK: 0, R_OK: 4, W_OK: 2, X_OK: 1 };
const promises = { constants };

for (const [name, operation] of Object.entries(operations)) {
  exports[name + "Sync"] = operation;
  exports[name] = withCallback(operation, "cb");
  promises[name] = withPromise(operation);
}

Object.assign(exports, {
  Dirent,
  Stats,
  constants,
  promises,
  existsSync(path) {
    try {
      return tryFiles("fileStatus", pathOf(path)) !== undefined;
    } catch {
      return false;
    }
  },
  writeSync(descriptor, data, offset, encodingOrLength) {
    if (typeof data === "string") {
      return writeStream(descriptor, bytesOf(data, "buffer", encodingOrLength));
    }
    if (typeof offset === "object" && offset !== null)
      throwUnsupported("fs.writeSync with options");
    const rest = bytesOf(data, "buffer").subarray(offset ?? 0);
    return writeStream(descriptor, rest.subarray(0, encodingOrLength ?? rest.length));
  },
});

const MISSING = `chmod chown close copyFile cp fchmod fchown fdatasync fstat fsync ftruncate futimes
  lchown link lutimes open opendir read readlink readv statfs symlink truncate utimes writev`;
declareMissing(exports, "fs", MISSING);
declareMissing(exports, "fs", MISSING.replace(/\w+/g, "$&Sync"));
declareMissing(promises, "fs.promises", MISSING + " watch");
declareMissing(exports, "fs", "Dir ReadStream WriteStream createReadStream createWriteStream");
declareMissing(exports, "fs", "exists openAsBlob unwatchFile watch watchFile write");
