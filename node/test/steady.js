"use strict";
// Takes the machine's speed out of the package's choices. Its clock moves only as V8 does items,
// and a test says which engine wins.

const { Script } = require("node:vm");
const { Engine } = require("../lib/engine");
const { Pacer } = require("../lib/lane");

/** Returns a function that undoes it. A mock of `node:test` would keep a record of every call. */
function replace(owner, key, wrap) {
  const original = owner[key];
  owner[key] = wrap(original);
  return () => void (owner[key] = original);
}

/** No item is too slow for a promise form. Returns a function that undoes it. */
const liftTimeouts = () =>
  replace(Script.prototype, "runInContext", (original) => {
    return function (context) {
      return original.call(this, context);
    };
  });

/** Returns a function that undoes it. */
function steadyClock(msPerItem = 0.2) {
  let now = 0;
  const undos = [
    liftTimeouts(),
    replace(performance, "now", () => () => now),
    replace(Pacer.prototype, "step", (step) => {
      return function () {
        const undo = replace(this, "runSlice", (runSlice) => (from, to) => {
          runSlice(from, to);
          now += (to - from) * msPerItem;
        });
        try {
          step.call(this);
        } finally {
          undo();
        }
      };
    }),
  ];
  return () => undos.forEach((undo) => undo());
}

/** Each slice of Lateral's ends when V8 has made two more of its own. */
const letLateralWin = () =>
  replace(Engine.prototype, "serve", (serve) => {
    return function (...args) {
      const run = serve.apply(this, args);
      let looks = 0;
      return {
        hasEnded() {
          while (looks >= 2 && !run.wait());
          return looks++ >= 2;
        },
        wait: () => run.wait(),
        waitAsync: () => run.waitAsync(),
        race: (rival) => run.race(rival),
        stop: () => run.stop(),
        outcome: () => run.outcome(),
      };
    };
  });

const letLateralLose = (stop = () => {}) =>
  replace(Engine.prototype, "serve", () => () => ({
    hasEnded: () => false,
    race: (rival) => rival(),
    stop,
  }));

module.exports = { letLateralLose, letLateralWin, liftTimeouts, steadyClock };
