// Gives a script under Compare its `require`: the page's files, and a little of node's modules.

import { format, inspect } from "node-inspect-extracted";

const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];
const AsyncFunction = /** @type {FunctionConstructor} */ ((async () => {}).constructor);

/** @param {string} path there is only one folder to start from */
const absolute = (path) => decodeURI(new URL(encodeURI(path), "file:///").pathname);

/** @param {string} text */
function compile(text) {
  const body = text.replace(/^#!/, "//");
  try {
    return new Function(...PARAMETERS, body);
  } catch {
    // A script with `await` at its top level is a module, and so is strict.
    return new AsyncFunction(`"use strict";${body}`);
  }
}

/**
 * @param {Map<string, Uint8Array>} files
 * @param {(path: string, bytes: Uint8Array) => void} onFile
 * @returns {(specifier: string) => unknown}
 */
export function requireFrom(files, onFile) {
  const fs = {
    /** @type {(path: string, encoding?: unknown) => Uint8Array | string} */
    readFileSync(path, encoding) {
      const bytes = files.get(absolute(path));
      if (!bytes) throw new Error(`ENOENT: no such file or directory, open '${path}'`);
      return encoding ? new TextDecoder().decode(bytes) : bytes.slice();
    },
    /** @type {(path: string, data: string | ArrayBufferView) => void} */
    writeFileSync(path, data) {
      const bytes =
        typeof data === "string"
          ? new TextEncoder().encode(data)
          : new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
      files.set(absolute(path), bytes);
      onFile(absolute(path), bytes);
    },
  };
  /** @type {Record<string, unknown>} */
  const builtIn = { fs, process, console, util: { format, inspect }, perf_hooks: { performance } };
  /** @type {Map<string, { exports: unknown }>} */
  const loaded = new Map();

  /** @param {string} specifier */
  function require(specifier) {
    const name = specifier.replace(/^node:/, "");
    if (Object.hasOwn(builtIn, name)) return builtIn[name];
    const path = [specifier, `${specifier}.js`].map(absolute).find((it) => files.has(it));
    if (!path) throw new Error(`Compare has no module '${specifier}'`);
    let module = loaded.get(path);
    if (!module) {
      loaded.set(path, (module = { exports: {} }));
      if (loaded.size === 1) Object.assign(require, { main: module });
      const run = compile(new TextDecoder().decode(files.get(path)));
      run.call(module.exports, module.exports, require, module, path, "/");
    }
    return module.exports;
  }
  return require;
}
