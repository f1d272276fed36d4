"use strict";
// The process in which a worker's engine runs. `engine-process.js` starts it and speaks to it.

const { Executor } = require("./executor");
const { TICK_MS } = require("./protocol");

/**
 * @typedef {{ hash: string, closure?: Buffer, chunk: Buffer } | "stop"} Order
 * @typedef {object} Answer
 * @property {Buffer} [reply]
 * @property {import("./sizing").Timing} [timing]
 * @property {{ code?: string, message: string }} [error]
 * @property {string[]} hashes those of the closures that the engine has
 * @property {boolean} isWorn whether it holds so much code that it should be replaced
 */

const [name, maxMebibytes] = process.argv.slice(2);
const executor = new Executor(name, Number(maxMebibytes));
/** @param {unknown} message */
const send = (message) => process.send?.(message, () => {});

/** @param {Exclude<Order, "stop">} order */
async function carryOut({ hash, closure, chunk }) {
  try {
    if (closure) executor.keep(hash, closure);
    return await executor.run(hash, chunk);
  } catch (error) {
    return { error: { code: Object(error).code, message: String(Object(error).message) } };
  }
}

process.on("message", async (/** @type {Order} */ order) => {
  if (order === "stop") executor.stop();
  else send({ ...(await carryOut(order)), hashes: executor.hashes, isWorn: executor.isWorn });
});
// An orderly exit would wait for the engine.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
// A terminal sends this to the worker too, which finishes its chunk first.
process.on("SIGINT", () => {});
setInterval(() => send("alive"), TICK_MS);
send(executor.devices);
