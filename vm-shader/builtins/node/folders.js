// Makes, lists and removes trees of folders.
"use strict";

const { findEncoding } = require("./bytes");
const { optionsOf, pathOf, switchOf } = require("./file-arguments");
const { callFiles, tryFiles } = require("./file-calls");
const { Dirent, constants } = require("./file-kinds");

// All of a path but its last name.
const PARENT =
  require("./engine").platform() === "win32"
    ? /^(.*[^\\/:])[\\/]+[^\\/]+[\\/]*$/s
    : /^(.*[^/])\/+[^/]+\/*$/s;

const bufferFrom = (source) => require("./buffer").Buffer.from(source);
const isFolder = (status) => (status?.[1] & constants.S_IFMT) === constants.S_IFDIR;
const isUtf8 = (encoding) => !encoding || findEncoding(encoding) === "utf8";

// A name in the encoding that the options ask for. It is given as text or as an `ArrayBuffer`.
function encodeName(name, encoding) {
  if (typeof name === "string" && isUtf8(encoding)) return name;
  return encoding === "buffer" ? bufferFrom(name) : bufferFrom(name).toString(encoding);
}

// Gives the first folder that it had to make. `whole` is the path that an error names.
function makeFolders(path, mode, whole = path) {
  const parent = PARENT.exec(path)?.[1] ?? "";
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

module.exports = { bufferFrom, encodeName, isFolder, makeFolders, readFolder, removeTree };
