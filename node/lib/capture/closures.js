"use strict";
// Reads what a function has captured, through an inspector session inside this process. No port is
// opened, and the debugger is never enabled, so V8 keeps its optimised code.

const { runInThisContext } = require("node:vm");

/** @typedef {Record<string, unknown>} Variables */

/** Values pass to and from the session through this, since it speaks only of their ids. */
const tray = { value: /** @type {any} */ (undefined) };
const OBJECT_GROUP = "lateral-js";

/** @type {{ post: (method: string, params: object) => any, trayId: string } | null | undefined} */
let connection;

function connect() {
  const session = new (require("node:inspector").Session)();
  session.connect();
  /** @type {(method: string, params: object) => any} A session in this thread answers at once. */
  const post = (method, params) => {
    let answer;
    let failure;
    session.post(method, params, (error, result) => ([failure, answer] = [error, result]));
    if (failure) throw failure;
    return answer;
  };
  // A test runner may load this file in a context other than the one that the session sees.
  const mainGlobal = runInThisContext("globalThis");
  mainGlobal.$$lateralTray = tray;
  try {
    const { result } = post("Runtime.evaluate", { expression: "$$lateralTray" });
    return { post, trayId: result.objectId };
  } finally {
    delete mainGlobal.$$lateralTray;
  }
}

/**
 * Gives an internal property of a function, such as `[[Scopes]]`, or `undefined` if node has no
 * inspector or forbids its use.
 * @param {Function} fn
 * @param {string} name
 * @returns {any}
 */
function readInternal(fn, name) {
  try {
    if (connection === undefined) connection = connect();
  } catch {
    connection = null;
  }
  if (!connection) return undefined;
  const { post, trayId } = connection;
  /** @type {(functionDeclaration: string, ...args: object[]) => any} */
  const callOnTray = (functionDeclaration, ...args) =>
    post("Runtime.callFunctionOn", {
      objectId: trayId,
      objectGroup: OBJECT_GROUP,
      functionDeclaration,
      arguments: args,
    });
  try {
    tray.value = fn;
    const { objectId } = callOnTray("function () { return this.value; }").result;
    const { internalProperties } = post("Runtime.getProperties", { objectId, ownProperties: true });
    const found = internalProperties.find((/** @type {any} */ it) => it.name === name)?.value;
    if (!found) return undefined;
    const { value, unserializableValue } = found;
    const argument = { objectId: found.objectId, value, unserializableValue };
    callOnTray("function (value) { this.value = value; }", argument);
    return tray.value;
  } finally {
    tray.value = undefined;
    post("Runtime.releaseObjectGroup", { objectGroup: OBJECT_GROUP });
  }
}

/**
 * The variables around a function as they are now, innermost first, and without the global object.
 * @param {Function} fn
 * @returns {Variables[] | undefined} `undefined` if they cannot be read
 */
function readScopes(fn) {
  /** @type {{ description: string, object: Variables }[] | undefined} */
  const list = readInternal(fn, "[[Scopes]]");
  if (!list) return undefined;
  const scopes = Array.from(list).filter((scope) => scope.description !== "Global");
  // Reading a name from the object of a `with` statement could run code.
  if (scopes.some((scope) => scope.description.startsWith("With"))) return undefined;
  return scopes.map((scope) => scope.object);
}

/**
 * What `bind` was given, if it made the function.
 * @param {Function} fn
 * @returns {Variables | undefined}
 */
function readBinding(fn) {
  const target = readInternal(fn, "[[TargetFunction]]");
  if (!target) return undefined;
  const leading = Array.from(readInternal(fn, "[[BoundArgs]]"));
  return { target, receiver: readInternal(fn, "[[BoundThis]]"), leading };
}

module.exports = { readBinding, readScopes };
