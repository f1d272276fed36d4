// The functions of `fs` that copy, link and list files, or change what is known of them.
"use strict";

const errors = require("./errors");
const { modeOf, optionsOf, pathOf } = require("./file-arguments");
const { callFiles, textOfPath } = require("./file-calls");
const { constants } = require("./file-kinds");
const fs = require("./fs");
const { withCallback, withPromise } = require("./later");

const { throwCoded } = errors;

function whileOpen(path, flags, work) {
  const descriptor = fs.openSync(path, flags);
  try {
    work(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function copyFile(from, to, mode = 0) {
  const isExclusive =
    errors.requireInteger(mode ?? 0, "mode", 0, 7, "&&") & constants.COPYFILE_EXCL;
  callFiles("copyfile", "copyFile", pathOf(from, "src"), pathOf(to, "dest"), isExclusive);
}

function copyLink(from, to, options) {
  const { dirname, resolve } = require("./path");
  const target = fs.readlinkSync(from);
  if (fs.lstatSync(to, { throwIfNoEntry: false })?.isSymbolicLink()) fs.unlinkSync(to);
  fs.symlinkSync(options.verbatimSymlinks ? target : resolve(dirname(from), target), to);
}

function copyTree(from, to, options) {
  const { dirname, join, resolve, sep } = require("./path");
  const isWanted = options.filter?.(from, to) ?? !options.filter;
  if (typeof isWanted?.then === "function") errors.throwUnsupported("an async filter in fs.cp");
  if (!isWanted) return;
  const stats = options.dereference ? fs.statSync(from) : fs.lstatSync(from);
  const exists = fs.lstatSync(to, { throwIfNoEntry: false }) !== undefined;
  if ((resolve(to) + sep).startsWith(resolve(from) + sep)) {
    throwCoded(Error, "ERR_FS_CP_EINVAL", `Cannot copy ${from} to itself or into itself: ${to}`);
  }
  if (stats.isDirectory()) {
    if (!options.recursive) {
      throwCoded(
        Error,
        "ERR_FS_EISDIR",
        `Recursive option not enabled, cannot copy a directory: ${from}`,
      );
    }
    const names = fs.readdirSync(from);
    fs.mkdirSync(to, { recursive: true });
    for (const name of names) copyTree(join(from, name), join(to, name), options);
    if (!exists) fs.chmodSync(to, stats.mode);
    return;
  }
  fs.mkdirSync(dirname(to), { recursive: true });
  if (stats.isSymbolicLink()) return copyLink(from, to, options);
  if (!stats.isFile()) errors.throwUnsupported(`copying the special file ${from}`);
  if (exists && options.force === false) {
    if (options.errorOnExist) throwCoded(Error, "ERR_FS_CP_EEXIST", `Target already exists: ${to}`);
    return;
  }
  if (exists) fs.unlinkSync(to);
  copyFile(from, to, options.mode);
  if (options.preserveTimestamps) fs.utimesSync(to, stats.atime, stats.mtime);
}

// It holds no descriptor, since the whole listing is read when it is made.
class Dir {
  #entries;

  constructor(path, entries) {
    Object.defineProperty(this, "path", { value: path });
    this.#entries = entries.values();
  }

  readSync() {
    if (!this.#entries) throwCoded(Error, "ERR_DIR_CLOSED", "Directory handle was closed");
    return this.#entries.next().value ?? null;
  }

  closeSync() {
    this.readSync();
    this.#entries = undefined;
  }

  #later(work, callback) {
    return callback ? withCallback(work, "callback")(callback) : withPromise(work)();
  }

  read(callback) {
    return this.#later(() => this.readSync(), callback);
  }

  close(callback) {
    return this.#later(() => this.closeSync(), callback);
  }

  async *[Symbol.asyncIterator]() {
    try {
      for (let entry; (entry = await this.read());) yield entry;
    } finally {
      await this.close();
    }
  }
}

// Each gives its result as the `Sync` form does.
const operations = {
  chmod: (path, mode) => callFiles("chmod", "changeMode", pathOf(path), modeOf(mode)),
  copyFile,
  cp: (from, to, options) =>
    copyTree(textOfPath(pathOf(from, "src")), textOfPath(pathOf(to, "dest")), optionsOf(options)),
  link: (from, to) =>
    callFiles("link", "makeLink", pathOf(from, "existingPath"), pathOf(to, "newPath")),
  symlink: (target, path) =>
    callFiles("symlink", "makeSymbolicLink", pathOf(target, "target"), pathOf(path)),
  readlink(path, options) {
    const { encoding } = optionsOf(options);
    const name = require("./buffer").Buffer.from(callFiles("readlink", "readLink", pathOf(path)));
    return encoding === "buffer" ? name : name.toString(encoding ?? "utf8");
  },
  truncate: (path, length) => whileOpen(path, "r+", (it) => fs.ftruncateSync(it, length)),
  utimes: (path, ...times) => whileOpen(path, "r", (it) => fs.futimesSync(it, ...times)),
  opendir: (path, options) =>
    new Dir(path, fs.readdirSync(path, { ...optionsOf(options), withFileTypes: true })),
};

module.exports = { Dir, operations };
