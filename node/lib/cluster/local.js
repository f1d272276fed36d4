"use strict";
// A server on loopback, and workers for it, as children of this process.

const { spawn } = require("node:child_process");
const { randomBytes } = require("node:crypto");
const { once } = require("node:events");
const { createServer } = require("node:net");

/** @typedef {import("node:child_process").ChildProcess} Child */

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (listener.address());
  await once(listener.close(), "close");
  return port;
}

/** @type {(child: Child, sign: string) => Promise<void>} Waits until it prints that. */
function whenReady(child, sign) {
  let output = "";
  return new Promise((resolve, reject) => {
    child.stdout?.on("data", (text) => {
      output = output.slice(-1000) + text;
      if (output.includes(sign)) resolve();
    });
    child.on("error", (error) =>
      reject(new Error(`Cannot start ${child.spawnfile}: ${error.message}`)),
    );
    child.on("close", () => reject(new Error(`${child.spawnfile} ended as it started\n${output}`)));
  });
}

/**
 * Its password is random, since other users of the machine can reach loopback too.
 * @param {object} [options]
 * @param {string} [options.program]
 * @param {number} [options.port]
 * @param {string} [options.password]
 * @param {string[]} [options.settings] more lines of its configuration
 */
async function startServer({ program = "valkey-server", port, password, settings = [] } = {}) {
  port ??= await freePort();
  password ??= randomBytes(16).toString("hex");
  const lines = ["bind 127.0.0.1", `port ${port}`, `requirepass ${password}`, 'save ""'];
  // It would load a dump that lies in the current folder.
  lines.push(`dbfilename lateral-${port}.rdb`, ...settings);
  // The configuration goes through stdin, where a list of processes does not show it.
  const child = spawn(program, ["-"], { stdio: ["pipe", "pipe", "inherit"] });
  child.stdin.on("error", () => {}).end(lines.join("\n"));
  await whenReady(child, "Ready to accept connections");
  return { child, port, password, url: `redis://:${password}@127.0.0.1:${port}` };
}

/**
 * @param {string} url
 * @param {string[]} [args] those of `lateral worker`
 * @param {object} [options]
 * @param {string[]} [options.launcher] the command that runs a script
 * @param {NodeJS.ProcessEnv} [options.env] more variables
 */
async function startWorker(url, args = [], { launcher = [process.execPath], env } = {}) {
  const [program, ...words] = [...launcher, require.resolve("./command"), "worker", ...args];
  const child = spawn(program, words, {
    env: { ...process.env, ...env, LATERAL_CLUSTER_URL: url },
    stdio: ["ignore", "pipe", "inherit"],
  });
  await whenReady(child, " is ready");
  return child;
}

/** @type {(child: Child, signal?: NodeJS.Signals) => Promise<unknown>} */
async function stop(child, signal = "SIGTERM") {
  return child.kill(signal) && once(child, "exit");
}

module.exports = { freePort, startServer, startWorker, stop };
