"use strict";
// `map` and its kin on a cluster. Workers do what gives the same result however the input is cut.
// What depends on order, such as a floating-point sum, is done here, as the results come.

const { promises } = require("../..");
const { historyOf } = require("../history");
const { keepingLastMatch } = require("../last-match");
const { limitOf } = require("../limit");
const { checkFunction, checkOptions, identity, initialOf } = require("../operations");
const { Explanation } = require("../reports");
const { withScope } = require("../scope");
const { nextTurn } = require("../steps");
const { mayUseArgument } = require("./closure");
const { loops } = require("./loops");
const { clusterError } = require("./protocol");
const { itemOf, sourceOver } = require("./sources");

/**
 * @typedef {import("./cluster").Link} Link
 * @typedef {import("../../cluster").ReduceOptions} Options
 * @typedef {AsyncIterable<Pick<import("./call").Piece, "span" | "values">>} Pieces
 * @typedef {ReturnType<typeof taskOf>} Task
 */

/** How many items a reducer gets here between two turns of the event loop. */
const LOCAL_ITEMS = 4096;
const IN_ORDER = "a reducer runs in order, in the caller, unless it is `associative`";

/**
 * @param {unknown} input
 * @param {Function} subject the function that `explain` knows the call by
 * @param {Options} [options]
 * @param {boolean} [hasReducer]
 */
function taskOf(input, subject, options = {}, hasReducer = false) {
  const source = sourceOver(input);
  checkFunction(subject);
  const { onProgress, associative = false, ...others } = Object(options);
  const local = checkOptions(Object(options) === options ? others : options);
  if (onProgress !== undefined) checkFunction(onProgress);
  if (typeof associative !== "boolean" || (associative && !hasReducer)) {
    throw new TypeError('The option "associative" is true or false, and is only for a reducer');
  }
  const { device, scope, timeout, signal } = local;
  if (device === "v8") throw clusterError("DEVICE", "Cannot run in V8: workers use only Lateral");
  const [history, limit] = [historyOf(subject), limitOf(timeout, signal)];
  const fn = withScope(subject, scope);
  return { source, fn, history, limit, device, local, onProgress, associative };
}

/** @type {(list: any, length: number) => any} What the list's own `map` would fill. */
function newListLike(list, length) {
  if (Buffer.isBuffer(list)) return Buffer.alloc(length);
  return new (list?.constructor?.[Symbol.species] ?? Array)(length);
}

/** @type {(pieces: Pieces, visit: (value: any, index: number) => void) => Promise<number>} Gives the length. */
async function forEachValue(pieces, visit) {
  let length = 0;
  for await (const { span, values } of pieces) {
    values.forEach((value, i) => visit(value, span.from + i));
    length = span.from + span.count;
  }
  return length;
}

/** @type {(link: Link, task: Task) => Pieces} Their values are the items that pass. */
function passing(link, task) {
  const pieces = link.run(task, { callback: task.fn, isTest: true });
  return (async function* () {
    for await (const { span, values: flags } of pieces) {
      /** @type {unknown[]} */
      const values = [];
      flags.forEach((flag, i) => flag && values.push(itemOf(task.source, span, i)));
      yield { span, values };
    }
  })();
}

/** @type {(task: Task, pieces: Pieces) => AsyncGenerator<unknown>} */
async function* valuesOf({ limit }, pieces) {
  for await (const { values } of pieces) {
    for (let i = 0; i < values.length; i++) {
      // A slow reader may spend minutes on one piece.
      limit?.check();
      if (i in values) yield values[i];
    }
  }
}

/**
 * @param {Task} task
 * @param {Pieces} pieces
 * @param {any} reducer
 * @param {unknown[]} initial none or one
 * @param {unknown} [list] what an associative reducer gets as its last argument
 */
async function foldInOrder({ associative, limit }, pieces, reducer, initial, list) {
  /** @param {() => unknown} work */
  const limited = (work) => (limit ? limit.run(work) : work());
  if (!associative && keepingLastMatch(() => mayUseArgument(reducer, 3))) {
    /** @type {unknown[]} */
    const all = [];
    all.length = await forEachValue(pieces, (value, index) => (all[index] = value));
    return limited(() => Reflect.apply(all.reduce, all, [reducer, ...initial]));
  }
  let [total] = initial;
  let hasTotal = initial.length > 0;
  for await (const { span, values } of pieces) {
    limited(() =>
      values.forEach((value, i) => {
        total = hasTotal ? reducer(total, value, span.from + i, list) : value;
        hasTotal = true;
      }),
    );
  }
  if (!hasTotal) throw new TypeError("Reduce of empty array with no initial value");
  return total;
}

/** @type {(task: Task) => Pieces} The items themselves, which go nowhere. */
async function* localPieces({ source, limit, onProgress }) {
  try {
    for (;;) {
      const taking = source.take(LOCAL_ITEMS);
      await limit?.race(taking.catch(() => {}));
      limit?.check();
      const span = await taking;
      if (!span) return;
      yield { span, values: Array.from({ length: span.count }, (_, i) => itemOf(source, span, i)) };
      onProgress?.({ done: span.from + span.count, total: source.length });
      await nextTurn();
    }
  } finally {
    source.close?.();
  }
}

/** @type {(input: unknown, callback: Function | Options, options?: Options) => Task} */
const foldTaskOf = (input, callback = identity, options = undefined) =>
  typeof callback === "object"
    ? taskOf(input, identity, callback)
    : taskOf(input, callback, options);

/** @type {(link: Link, task: Task) => Promise<{ total: any, length: number }>} */
async function addUp(link, task) {
  let total = 0;
  const length = await forEachValue(link.run(task, { callback: task.fn }), (x) => (total += x));
  return { total, length };
}

/** @type {(reducer: Function, initial: number) => (link: Link, ...args: [any, any, any]) => Promise<unknown>} */
const extreme =
  (reducer, initial) =>
  async (link, ...args) => {
    const task = foldTaskOf(...args);
    return foldInOrder(task, link.run(task, { callback: task.fn, reducer }), reducer, [initial]);
  };

/** @satisfies {Record<string, (link: Link, ...args: any[]) => Promise<unknown>>} */
const operations = {
  async map(link, input, callback, options) {
    const task = taskOf(input, callback, options);
    const results = newListLike(task.source.list, task.source.length ?? 0);
    const pieces = link.run(task, { callback: task.fn });
    await forEachValue(pieces, (value, index) => (results[index] = value));
    return results;
  },

  async filter(link, input, predicate, options) {
    const task = taskOf(input, predicate, options);
    /** @type {unknown[]} */
    const kept = [];
    await forEachValue(passing(link, task), (item) => kept.push(item));
    const results = newListLike(task.source.list, kept.length);
    kept.forEach((item, i) => (results[i] = item));
    return results;
  },

  async reduce(link, input, reducer, ...rest) {
    const task = taskOf(input, reducer, rest[1], true);
    const { fn, source, local, history } = task;
    const initial = initialOf(/** @type {[unknown]} */ (rest));
    if (task.associative) {
      const pieces = link.run(task, { callback: identity, reducer: fn, reducesItems: true });
      return foldInOrder(task, pieces, fn, initial, source.list);
    }
    if (source.list) {
      const args = rest.length > 1 ? [rest[0], local] : rest;
      const total = await promises.reduce(input, reducer, ...args);
      task.onProgress?.({ done: source.length, total: source.length });
      return total;
    }
    if (task.device !== "auto") throw clusterError("DEVICE", `Cannot choose a device: ${IN_ORDER}`);
    history.note(new Explanation("v8", IN_ORDER));
    return foldInOrder(task, localPieces(task), fn, initial);
  },

  async mapReduce(link, input, mapper, reducer, ...rest) {
    const task = taskOf(input, mapper, rest[1], true);
    checkFunction(reducer);
    const fold = withScope(reducer, task.local.scope);
    const work = { callback: task.fn, reducer: task.associative ? fold : undefined };
    return foldInOrder(
      task,
      link.run(task, work),
      fold,
      initialOf(/** @type {[unknown]} */ (rest)),
    );
  },

  async sum(link, input, callback, options) {
    return (await addUp(link, foldTaskOf(input, callback, options))).total;
  },

  async avg(link, input, callback, options) {
    const { total, length } = await addUp(link, foldTaskOf(input, callback, options));
    return total / length;
  },

  min: extreme(loops.min, Infinity),
  max: extreme(loops.max, -Infinity),
};

/** @satisfies {Record<string, (link: Link, ...args: any[]) => AsyncIterable<unknown>>} */
const streams = {
  map(link, input, callback, options) {
    const task = taskOf(input, callback, options);
    const { list } = task.source;
    const values = valuesOf(task, link.run(task, { callback: task.fn }));
    if (!ArrayBuffer.isView(list)) return values;
    return (async function* () {
      // A typed array converts what is stored in it.
      const cell = newListLike(list, 1);
      for await (const value of values) {
        cell[0] = value;
        yield cell[0];
      }
    })();
  },

  filter(link, input, predicate, options) {
    const task = taskOf(input, predicate, options);
    return valuesOf(task, passing(link, task));
  },
};

module.exports = { operations, streams };
