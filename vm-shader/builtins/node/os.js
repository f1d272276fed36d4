// `os`: enough to size a job, to find a folder and to name the machine.
"use strict";

const { coreCount, decodeBytes, defineLazy, homeFolder, temporaryFolder } = require("./engine");
const { declareMissing, declareUnknown, throwUnsupported } = require("./errors");

const MILLISECONDS_A_TICK = 10;
const isWindows = process.platform === "win32";

function linesOf(path, start) {
  const memory = require("./file-calls").tryFiles("readFile", path);
  const text = memory === undefined ? "" : decodeBytes(new Uint8Array(memory), "utf8");
  return text.split("\n").filter((line) => start.test(line));
}

// Only Linux describes its cores in files. Elsewhere they get what node gives where it cannot tell.
function cpus() {
  const field = (start) => linesOf("/proc/cpuinfo", start).map((line) => line.split(": ")[1]);
  const [models, speeds] = [field(/^model name/), field(/^cpu MHz/)];
  const counters = linesOf("/proc/stat", /^cpu\d/);
  return Array.from({ length: counters.length || coreCount() }, (_, core) => {
    const ticks = counters[core]?.split(" ").slice(1) ?? Array(6).fill(0);
    const [user, nice, sys, idle, , irq] = ticks.map((count) => count * MILLISECONDS_A_TICK);
    const speed = Math.trunc(speeds[core] ?? 0);
    return { model: models[core] ?? "unknown", speed, times: { user, nice, sys, idle, irq } };
  });
}

// The first line of one of Linux's files that starts so. `name` is the function that needs it.
function factIn(path, name, start = /./) {
  return linesOf("/proc/" + path, start)[0] ?? throwUnsupported(`os.${name} here`);
}

const memoryBytes = (name, start) => 1024 * /\d+/.exec(factIn("meminfo", name, start))[0];

function userInfo() {
  const uid = process.geteuid?.() ?? throwUnsupported("os.userInfo here");
  const entry = linesOf("/etc/passwd", /./).find((line) => line.split(":")[2] === `${uid}`);
  const [username, , , gid, , homedir, shell] =
    entry?.split(":") ?? throwUnsupported("os.userInfo here");
  return { __proto__: null, uid, gid: Number(gid), username, homedir, shell };
}

function tmpdir() {
  const { TMPDIR, TMP, TEMP } = process.env;
  const folder = isWindows ? TEMP || TMP || temporaryFolder() : TMPDIR || TMP || TEMP || "/tmp";
  return folder.replace(/(?<!^|^\w:)[\\/]$/, "");
}

module.exports = {
  EOL: isWindows ? "\r\n" : "\n",
  arch: () => process.arch,
  availableParallelism: () => coreCount(),
  cpus,
  devNull: isWindows ? "\\\\.\\nul" : "/dev/null",
  endianness: () => "LE",
  freemem: () => memoryBytes("freemem", /^MemAvailable:/),
  homedir: () => process.env[isWindows ? "USERPROFILE" : "HOME"] ?? homeFolder(),
  hostname: () => factIn("sys/kernel/hostname", "hostname"),
  loadavg: () => factIn("loadavg", "loadavg").split(" ", 3).map(Number),
  machine: () =>
    ({ x64: "x86_64", arm64: process.platform === "linux" ? "aarch64" : "arm64" })[process.arch] ??
    process.arch,
  platform: () => process.platform,
  release: () => factIn("sys/kernel/osrelease", "release"),
  tmpdir,
  totalmem: () => memoryBytes("totalmem", /^MemTotal:/),
  type: () =>
    ({ darwin: "Darwin", win32: "Windows_NT" })[process.platform] ??
    factIn("sys/kernel/ostype", "type"),
  uptime: () => parseFloat(factIn("uptime", "uptime")),
  userInfo,
  version: () => factIn("sys/kernel/version", "version"),
};
defineLazy(module.exports, "constants", () =>
  declareUnknown(
    { signals: require("./signals").signalNumbers },
    "os.constants",
    "dlopen errno priority",
  ),
);
declareMissing(module.exports, "os", "getPriority networkInterfaces setPriority");
