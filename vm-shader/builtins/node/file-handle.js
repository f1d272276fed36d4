// `FileHandle`, which `fs.promises.open` gives.
"use strict";

const errors = require("./errors");
const EventEmitter = require("./events");
const { optionsOf } = require("./file-arguments");
const { HANDLED_DESCRIPTOR } = require("./file-calls");
const fs = require("./fs");
const { withPromise } = require("./later");

const CLOSED = -1;

class FileHandle extends EventEmitter {
  #descriptor;
  #closing;

  constructor(descriptor) {
    super();
    this.#descriptor = descriptor;
  }

  get fd() {
    return this.#descriptor;
  }

  get [HANDLED_DESCRIPTOR]() {
    return this.#descriptor;
  }

  #requireOpen(syscall) {
    if (this.#descriptor !== CLOSED) return this.#descriptor;
    throw Object.assign(new Error("file closed"), { code: "EBADF", syscall });
  }

  // Does what the function of that name in `fs` does.
  #use(name, values) {
    const work = (...given) => fs[name + "Sync"](this.#requireOpen(name), ...given);
    return withPromise(work)(...values);
  }

  read(...values) {
    return new Promise((resolve, reject) => {
      fs.read(this.#requireOpen("read"), ...values, (error, bytesRead, buffer) =>
        error ? reject(error) : resolve({ __proto__: null, bytesRead, buffer }),
      );
    });
  }

  async readv(buffers, position) {
    return { __proto__: null, bytesRead: await this.#use("readv", [buffers, position]), buffers };
  }

  async write(buffer, ...rest) {
    return { __proto__: null, bytesWritten: await this.#use("write", [buffer, ...rest]), buffer };
  }

  async writev(buffers, position) {
    return {
      __proto__: null,
      bytesWritten: await this.#use("writev", [buffers, position]),
      buffers,
    };
  }

  async writeFile(data, options) {
    const { encoding, signal } = optionsOf(options);
    for await (const piece of isInPieces(data) ? data : [data]) {
      await this.#use("writeFile", [piece, { encoding, signal }]);
    }
  }

  appendFile(data, options) {
    return this.writeFile(data, options);
  }

  close() {
    if (this.#descriptor === CLOSED) return this.#closing;
    this.#closing = this.#use("close", []);
    this.#descriptor = CLOSED;
    this.emit("close");
    return this.#closing;
  }

  createReadStream(options) {
    return new fs.ReadStream(undefined, { ...options, fd: this });
  }

  createWriteStream(options) {
    return new fs.WriteStream(undefined, { ...options, fd: this });
  }

  readLines(options) {
    return require("./readline").createInterface({ input: this.createReadStream(options) });
  }

  static {
    const NAMES_IN_FS = {
      chmod: "fchmod",
      datasync: "fdatasync",
      readFile: "readFile",
      stat: "fstat",
      sync: "fsync",
      truncate: "ftruncate",
      utimes: "futimes",
    };
    for (const [name, nameInFs] of Object.entries(NAMES_IN_FS)) {
      this.prototype[name] = function (...values) {
        return this.#use(nameInFs, values);
      };
    }
  }
}
errors.declareMissing(FileHandle.prototype, "FileHandle", "chown readableWebStream");

function isInPieces(data) {
  const isWhole = typeof data === "string" || ArrayBuffer.isView(data);
  return !isWhole && require("./stream-status").isIterable(data);
}

const open = withPromise((path, flags, mode) => new FileHandle(fs.openSync(path, flags, mode)));

// `fs.promises.writeFile` for data that is neither text nor bytes, such as a stream.
async function writeInPieces(file, data, options, usualFlag) {
  if (file instanceof FileHandle) return file.writeFile(data, options);
  if (!isInPieces(data)) require("./bytes").bytesOf(data, "data");
  const { flag, mode } = optionsOf(options);
  const handle = await open(file, flag || usualFlag, mode);
  try {
    await handle.writeFile(data, options);
  } finally {
    await handle.close();
  }
}

module.exports = { open, writeInPieces };
