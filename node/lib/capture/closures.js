"use strict";
// Reads what a function has captured, through an inspector session inside this process. No port is
// opened, and V8 keeps its optimised code.

const { runInThisContext } = require("node:vm");

/** @typedef {Record<string, unknown>} Variables */

/** Values pass to and from the session through this, since it speaks only of their ids. */
const tray = { value: /** @type {any} */ (undefined) };
const OBJECT_GROUP = "lateral-js";

/** @typedef {(method: string, params?: object) => any} Post A session in this thread answers at once. */
/** @typedef {{ session: import("node:inspector").Session, post: Post, trayId: string }} Connection */

/**
 * Lets the session's expressions use `$$lateralTray`. A test runner may load this file in a context
 * other than the one that the session sees.
 * @template T
 * @param {() => T} work
 */
function withTray(work) {
  const globals = [runInThisContext("globalThis"), globalThis];
  for (const it of globals) it.$$lateralTray = tray;
  try {
    return work();
  } finally {
    for (const it of globals) delete it.$$lateralTray;
  }
}

/** @returns {Connection} */
function connect() {
  const session = new (require("node:inspector").Session)();
  session.connect();
  /** @type {Post} */
  const post = (method, params) => {
    let answer;
    let failure;
    session.post(method, params, (error, result) => ([failure, answer] = [error, result]));
    if (failure) throw failure;
    return answer;
  };
  const { result } = withTray(() => post("Runtime.evaluate", { expression: "$$lateralTray" }));
  return { session, post, trayId: result.objectId };
}

/** @type {Connection | null | undefined} */
let connection;

/** Gives `null` if node has no inspector, or forbids its use. */
function getConnection() {
  try {
    if (connection === undefined) connection = connect();
  } catch {
    connection = null;
  }
  return connection;
}

/** @type {(connection: Connection, functionDeclaration: string, ...args: object[]) => any} */
const callOnTray = ({ post, trayId }, functionDeclaration, ...args) =>
  post("Runtime.callFunctionOn", {
    objectId: trayId,
    objectGroup: OBJECT_GROUP,
    functionDeclaration,
    arguments: args,
  });

/**
 * @template T
 * @param {Connection} connection
 * @param {Function} fn
 * @param {(objectId: string) => T} work gets the session's id for the function
 */
function withObjectId(connection, fn, work) {
  try {
    tray.value = fn;
    return work(callOnTray(connection, "function () { return this.value; }").result.objectId);
  } finally {
    tray.value = undefined;
    connection.post("Runtime.releaseObjectGroup", { objectGroup: OBJECT_GROUP });
  }
}

/**
 * Gives an internal property of a function, such as `[[Scopes]]`, if there is an inspector.
 * @param {Function} fn
 * @param {string} name
 * @returns {any}
 */
function readInternal(fn, name) {
  const connection = getConnection();
  if (!connection) return undefined;
  return withObjectId(connection, fn, (objectId) => {
    const answer = connection.post("Runtime.getProperties", { objectId, ownProperties: true });
    const found = answer.internalProperties.find(
      (/** @type {any} */ it) => it.name === name,
    )?.value;
    if (!found) return undefined;
    const { value, unserializableValue } = found;
    const argument = { objectId: found.objectId, value, unserializableValue };
    callOnTray(connection, "function (value) { this.value = value; }", argument);
    return tray.value;
  });
}

/** @type {WeakSet<Variables>} Those of ES modules, whose imports are other modules' variables. */
const moduleScopes = new WeakSet();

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
  for (const it of scopes) if (it.description === "Module") moduleScopes.add(it.object);
  return scopes.map((scope) => scope.object);
}

/**
 * Newer versions of node throw for a variable that is not yet initialised, and this gives `undefined`
 * as its value on all.
 * @type {(holder: object, name: string) => PropertyDescriptor | undefined}
 */
function describeVariable(holder, name) {
  try {
    return Object.getOwnPropertyDescriptor(holder, name);
  } catch {
    return { value: undefined };
  }
}

/** @type {(scopes: Variables[], name: string) => Variables | undefined} */
const holderOf = (scopes, name) => scopes.find((scope) => describeVariable(scope, name));

/** @param {string} name Whether to take it for a global, in a function whose scopes cannot be read. */
const isAmbient = (name) => name in globalThis;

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

/** @type {(fn: Function) => { scriptId: string, lineNumber: number } | undefined} */
const readLocation = (fn) => readInternal(fn, "[[FunctionLocation]]");

module.exports = {
  describeVariable,
  getConnection,
  holderOf,
  isAmbient,
  moduleScopes,
  readBinding,
  readLocation,
  readScopes,
  tray,
  withObjectId,
  withTray,
};
