// What it takes to copy small objects to Lateral and back, once that code is compiled.

"use strict";

const lateral = require("../../node");

const COUNT = 200000;
const ROUNDS = 6;

const numbers = Array.from({ length: COUNT }, (_, i) => i);
const record = (id) => ({ id, x: id / 3, y: 2 * id, isOpen: true });
const records = numbers.map(record);

/** @param {() => unknown} call */
function leastMs(call) {
  const times = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    call();
    return performance.now() - start;
  });
  return Math.min(...times);
}

const options = { device: "cpu" };
const calls = {
  "to Lateral": () => lateral.sum(records, (it) => it.id, options),
  "from Lateral": () => lateral.map(numbers, record, options),
};
for (const [name, call] of Object.entries(calls)) {
  console.log(`${name}: ${((1000 * leastMs(call)) / COUNT).toFixed(2)} µs for each object`);
}
