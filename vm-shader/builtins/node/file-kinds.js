// `fs.constants`, and what `fs` tells of a file: `Stats` and `Dirent`.
"use strict";

// The values are those of Linux.
const constants = {
  __proto__: null,
  F_OK: 0,
  R_OK: 4,
  W_OK: 2,
  X_OK: 1,
  O_RDONLY: 0,
  O_WRONLY: 0o1,
  O_RDWR: 0o2,
  O_CREAT: 0o100,
  O_EXCL: 0o200,
  O_NOCTTY: 0o400,
  O_TRUNC: 0o1000,
  O_APPEND: 0o2000,
  O_NONBLOCK: 0o4000,
  O_DSYNC: 0o10000,
  O_DIRECT: 0o40000,
  O_DIRECTORY: 0o200000,
  O_NOFOLLOW: 0o400000,
  O_NOATIME: 0o1000000,
  O_SYNC: 0o4010000,
  S_IFMT: 0o170000,
  S_IFIFO: 0o10000,
  S_IFCHR: 0o20000,
  S_IFDIR: 0o40000,
  S_IFBLK: 0o60000,
  S_IFREG: 0o100000,
  S_IFLNK: 0o120000,
  S_IFSOCK: 0o140000,
  S_IRWXU: 0o700,
  S_IRUSR: 0o400,
  S_IWUSR: 0o200,
  S_IXUSR: 0o100,
  S_IRWXG: 0o70,
  S_IRGRP: 0o40,
  S_IWGRP: 0o20,
  S_IXGRP: 0o10,
  S_IRWXO: 0o7,
  S_IROTH: 0o4,
  S_IWOTH: 0o2,
  S_IXOTH: 0o1,
  COPYFILE_EXCL: 1,
  COPYFILE_FICLONE: 2,
  COPYFILE_FICLONE_FORCE: 4,
};

// In the order of libuv's numbers for them, which start at 1.
const KINDS = {
  isFile: constants.S_IFREG,
  isDirectory: constants.S_IFDIR,
  isSymbolicLink: constants.S_IFLNK,
  isFIFO: constants.S_IFIFO,
  isSocket: constants.S_IFSOCK,
  isCharacterDevice: constants.S_IFCHR,
  isBlockDevice: constants.S_IFBLK,
};
const KIND_BITS = Object.values(KINDS);
const TYPE = Symbol("type");
const NUMBERS =
  "dev mode nlink uid gid rdev blksize ino size blocks atimeMs mtimeMs ctimeMs birthtimeMs";
const TIMES = ["atime", "mtime", "ctime", "birthtime"];

class Stats {
  constructor(numbers) {
    NUMBERS.split(" ").forEach((name, index) => (this[name] = numbers[index]));
    for (const name of TIMES) this[name] = new Date(Math.round(this[name + "Ms"]));
  }
}

class BigIntStats {
  constructor(numbers) {
    NUMBERS.split(" ").forEach((name, index) => (this[name] = BigInt(Math.trunc(numbers[index]))));
    const [inode, ...times] = numbers.at(-1).split(" ").map(BigInt);
    this.ino = inode;
    TIMES.forEach((name, index) => {
      this[name + "Ms"] = times[index] / 1000000n;
      this[name + "Ns"] = times[index];
    });
    for (const name of TIMES) this[name] = new Date(Number(this[name + "Ms"]));
  }
}

const statsFrom = (numbers, options) => new (options?.bigint ? BigIntStats : Stats)(numbers);

class Dirent {
  constructor(name, kind, parentPath) {
    Object.assign(this, { name, parentPath, path: parentPath });
    this[TYPE] = KIND_BITS.indexOf(kind) + 1;
  }
}

Object.keys(KINDS).forEach((name, index) => {
  const define = (prototype, value) =>
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  function hasMode() {
    return (Number(this.mode) & constants.S_IFMT) === KIND_BITS[index];
  }
  define(Stats.prototype, hasMode);
  define(BigIntStats.prototype, hasMode);
  define(Dirent.prototype, function () {
    return this[TYPE] === index + 1;
  });
});

module.exports = { Dirent, Stats, constants, statsFrom };
