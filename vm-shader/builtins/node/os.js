// `os`: enough to size a job and to find a folder.
"use strict";

const { coreCount, decodeBytes, homeFolder, temporaryFolder } = require("./engine");
const { declareMissing, declareUnknown } = require("./errors");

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

function tmpdir() {
  const { TMPDIR, TMP, TEMP } = process.env;
  const folder = isWindows ? TEMP || TMP || temporaryFolder() : TMPDIR || TMP || TEMP || "/tmp";
  return folder.replace(/(?!^)[\\/]$/, "");
}

module.exports = {
  EOL: isWindows ? "\r\n" : "\n",
  arch: () => process.arch,
  availableParallelism: () => coreCount(),
  cpus,
  devNull: isWindows ? "\\\\.\\nul" : "/dev/null",
  endianness: () => "LE",
  homedir: () => process.env[isWindows ? "USERPROFILE" : "HOME"] ?? homeFolder(),
  platform: () => process.platform,
  tmpdir,
};
declareUnknown(module.exports, "os", "constants");
declareMissing(
  module.exports,
  "os",
  `freemem getPriority hostname loadavg machine networkInterfaces release setPriority totalmem type
  uptime userInfo version`,
);
