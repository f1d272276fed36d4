"use strict";
// The subcommands `worker`, `workers` and `cluster` of `lateral`.

const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { parseArgs } = require("node:util");
const { startServer, startWorker, stop } = require("./local");
const { FORMAT } = require("./protocol");
const { Server } = require("./server");
const { Worker } = require("./worker");

const USAGE = `Usage:
  lateral worker [URL]      run chunks on this machine's cores and GPUs
    --name NAME             how its name starts [default: the machine's name]
    --max-memory MIB        the most live data of a chunk and its closure [default: 4096]
    --max-seconds S         the longest that a chunk may take [default: 3600]
  lateral workers [URL]     list the workers, with their devices and rates
    --json
  lateral cluster SCRIPT [-- ARGUMENTS]
                            run a script in node, with a server on loopback and workers for it
    --workers N             [default: 2]
    --server PROGRAM        [default: valkey-server]

A URL is like redis://user:password@host:6379, or rediss:// for TLS. It may be left to
LATERAL_CLUSTER_URL, and its password to LATERAL_CLUSTER_PASSWORD.`;

const TEXT = /** @type {const} */ ({ type: "string" });
const FLAG = /** @type {const} */ ({ type: "boolean" });

/** @typedef {(values: Record<string, any>, positionals: string[]) => Promise<number>} Command */

class UsageError extends Error {}

/** @type {(values: Record<string, any>, name: string, usual: number, least: number, most: number) => number} */
function wholeNumber(values, name, usual, least, most) {
  const number = Number(values[name] ?? usual);
  if (Number.isInteger(number) && number >= least && number <= most) return number;
  throw new UsageError(`--${name} takes a whole number from ${least} to ${most}`);
}

/** @param {string[]} positionals */
function connectTo(positionals) {
  if (positionals.length > 1) throw new UsageError("Give one URL");
  return new Server(positionals[0]).connect();
}

/** @returns {Promise<NodeJS.Signals>} The same signal again ends the process at once. */
const endingSignal = () =>
  new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
  });

/** @param {{ cores: number, gpus: string[] }} devices */
const describeDevices = ({ cores, gpus }) =>
  [`${cores} ${cores === 1 ? "core" : "cores"}`, ...gpus].join("; ");

/** @type {Command} */
async function work(values, positionals) {
  const maxMebibytes = wholeNumber(values, "max-memory", 4096, 32, 4096);
  const maxSeconds = wholeNumber(values, "max-seconds", 3600, 1, 2_000_000);
  const server = await connectTo(positionals);
  const worker = new Worker(server, { name: values.name, maxMebibytes, maxSeconds }, console.error);
  try {
    const ending = endingSignal();
    const devices = describeDevices(await worker.start());
    console.log(`Worker ${worker.name} is ready for ${server.name}, with ${devices}`);
    await ending;
    return 0;
  } finally {
    await worker.close();
    server.close();
    // BullMQ may still be waiting for a server that has gone.
    setTimeout(() => process.exit(), 100).unref();
  }
}

/** @type {Command} */
async function listWorkers(values, positionals) {
  const server = await connectTo(positionals);
  const workers = await server.promptly(server.workers()).finally(() => server.close());
  const rows = workers.map((it) => [
    it.name,
    it.format !== FORMAT ? `has format ${it.format}` : it.isBusy ? "busy" : "idle",
    String(it.chunks),
    it.itemsPerSecond ? String(Number(it.itemsPerSecond.toPrecision(3))) : "-",
    describeDevices(it),
  ]);
  rows.unshift(["Name", "State", "Chunks", "Items/s", "Devices"]);
  const widths = rows[0].map((_, i) => Math.max(...rows.map((row) => row[i].length)));
  const lines = rows.map((row) =>
    row
      .map((cell, i) => cell.padEnd(widths[i]))
      .join("  ")
      .trimEnd(),
  );
  if (values.json) console.log(JSON.stringify(workers, null, 2));
  else console.log(workers.length > 0 ? lines.join("\n") : `${server.name} has no workers`);
  return 0;
}

/** @type {Command} */
async function tryLocally(values, positionals) {
  if (positionals.length === 0) throw new UsageError("Give a script to run");
  const count = wholeNumber(values, "workers", 2, 1, 256);
  const ending = endingSignal();
  const server = await startServer({ program: values.server }).catch((error) => {
    throw new Error(`${error.message}\nInstall Valkey, or name another server with --server`);
  });
  const starts = Array.from({ length: count }, () => startWorker(server.url, ["--name", "local"]));
  try {
    await Promise.all(starts);
    const env = { ...process.env, LATERAL_CLUSTER_URL: server.url };
    const script = spawn(process.execPath, ["--", ...positionals], { env, stdio: "inherit" });
    ending.then((signal) => script.kill(signal));
    const [status] = await once(script, "exit");
    return status ?? 1;
  } finally {
    await Promise.allSettled(starts.map(async (worker) => stop(await worker)));
    await stop(server.child);
  }
}

/** @type {Record<string, [Command, import("node:util").ParseArgsConfig["options"]]>} */
const COMMANDS = {
  worker: [work, { name: TEXT, "max-memory": TEXT, "max-seconds": TEXT }],
  workers: [listWorkers, { json: FLAG }],
  cluster: [tryLocally, { workers: TEXT, server: TEXT }],
};

/** @param {string[]} words the subcommand and its arguments. This sets the exit status */
async function main([name, ...args]) {
  try {
    if (!Object.hasOwn(COMMANDS, name)) throw new UsageError("There is no such command");
    // This takes the URL out of the system's list of processes.
    process.title = `lateral ${name}`;
    const [command, own] = COMMANDS[name];
    const options = { ...own, help: { ...FLAG, short: "h" } };
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    if (values.help) console.log(USAGE);
    else process.exitCode = await command(values, positionals);
  } catch (error) {
    const isUsage = error instanceof UsageError || error instanceof TypeError;
    console.error(`lateral: ${Object(error).message}${isUsage ? `\n\n${USAGE}` : ""}`);
    process.exitCode = isUsage ? 2 : 1;
  }
}

if (require.main === module) main(process.argv.slice(2));

module.exports = { main };
