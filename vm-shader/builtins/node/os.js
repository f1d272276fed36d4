// `os`: enough to size a job and to find a folder.
"use strict";

const { coreCount, homeFolder, temporaryFolder } = require("./engine");
const { declareMissing } = require("./errors");

// Scripts count these. The zeros are what node gives where it cannot tell.
function describeCore() {
  return { model: "unknown", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } };
}

module.exports = {
  EOL: process.platform === "win32" ? "\r\n" : "\n",
  arch: () => process.arch,
  availableParallelism: () => coreCount(),
  cpus: () => Array.from({ length: coreCount() }, describeCore),
  endianness: () => "LE",
  homedir: () => homeFolder(),
  platform: () => process.platform,
  tmpdir: () => temporaryFolder().replace(/(?!^)[\\/]$/, ""),
};
declareMissing(
  module.exports,
  "os",
  `freemem getPriority hostname loadavg machine networkInterfaces release setPriority totalmem type
  uptime userInfo version`,
);
