"use strict";
// A map on piscina's threads. Each runs the job's own text up to its last map, at the same time as
// the main thread, to come by the callbacks. Items and results are sent in chunks.

const { availableParallelism } = require("node:os");
const { isMainThread } = require("node:worker_threads");

const CHUNKS_PER_THREAD = 4;

/** @type {Function[]} */
const callbacks = [];
/** @type {() => void} */
let announce;
const hasCallbacks = new Promise((resolve) => (announce = () => resolve(undefined)));

/** @param {number} count */
const inWorker = (count) => ({
  map(list, callback) {
    if (callbacks.push(callback) < count) return [];
    announce();
    return new Promise(() => {});
  },
});

/**
 * @param {any} Piscina
 * @param {string} script
 */
function inMainThread({ Piscina }, script) {
  const threads = availableParallelism();
  const pool = new Piscina({
    filename: __filename,
    name: "work",
    minThreads: threads,
    maxThreads: threads,
    argv: process.argv.slice(2),
    env: { ...process.env, JOB: script },
  });
  let maps = 0;
  return {
    async map(list) {
      const [number, size] = [maps++, Math.ceil(list.length / (CHUNKS_PER_THREAD * threads))];
      const chunks = [];
      for (let at = 0; at < list.length; at += size) {
        chunks.push(pool.run({ number, items: list.slice(at, at + size) }));
      }
      return (await Promise.all(chunks)).flat();
    },
  };
}

module.exports = (piscina, script, count) =>
  isMainThread ? inMainThread(piscina, script) : inWorker(count);

module.exports.work = async ({ number, items }) => {
  await hasCallbacks;
  return items.map((item) => callbacks[number](item));
};

if (!isMainThread) import(process.env.JOB);
