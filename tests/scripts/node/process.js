// `process`: its environment, its properties and its events.
const attempt = require("./attempt.cjs");
const EventEmitter = require("events");
const os = require("os");

const { env } = process;
attempt(
  () => ((env.N = 1), env.N + 1),
  () => ((env.N = undefined), [env.N, "N" in env]),
  () => (Object.assign(env, { N: [1, 2] }), { ...env }.N),
  () => (delete env.N, [env.N, Object.keys(env).includes("N")]),
  () => (env.N = Symbol()),
  () => Object.defineProperty(env, "N", { value: 1 }),
  () => ((env.N = "x"), structuredClone(env).N),
  () => ((env.TMPDIR = "/some/where/"), os.tmpdir()),
  () => ((env.HOME = "/else/where"), os.homedir()),
  () => ((process.env = { A: 1 }), process.env),
  () => ["title", "argv0", "ppid", "pid", "execPath"].map((name) => typeof process[name]),
  () => [process.execArgv, process.release.name, process.versions.v8, process.browser],
  () => [process.mainModule === module, process.getBuiltinModule("node:os") === os],
  () => [process instanceof EventEmitter, process.stdout instanceof EventEmitter, `${process}`],
  () => [process.stdout.fd, process.stderr.writable, process.stdin.isTTY],
  () => [process.once("own", console.log).emit("own", 1, 2), process.listenerCount("own")],
  () => [
    module.paths[0] === __dirname + "/node_modules",
    module.paths.at(-1),
    process.stdout.closed,
  ],
  () => process.hrtime([1]),
  () => process.emitWarning(5),
);
process.env = env;

process.removeAllListeners("warning");
process.on("warning", ({ name, code, message }) => console.log(name, code, message));
process.emitWarning("first");
process.emitWarning("second", { type: "Odd", code: "ODD1" });
require("util").deprecate(() => {}, "third", "OLD1")();
process.stdout.write("written\n", (...values) => console.log(values));
process.on("uncaughtExceptionMonitor", (error, origin) => console.log("seen", error, origin));
process.on("uncaughtException", (error) => console.log("caught", error));
process.prependListener("exit", (code) => console.log("exit", code));
setImmediate(() => {
  throw 7;
});
