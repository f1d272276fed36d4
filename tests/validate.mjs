// Runs scripts on the GPU under Vulkan's validation layers, in the accelerated and the base form, and
// gives the accelerated form's SPIR-V to spirv-val. Any message is a failure. See README.md.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const TIME_LIMIT_MS = 600_000;
const LAYER = "VK_LAYER_KHRONOS_validation";
const TIERS = [
  { tier: "interpreter", asFunctions: "0" },
  { tier: "compiled", asFunctions: "0" },
  { tier: "compiled", asFunctions: "1" },
];

const { values: options, positionals: scripts } = parseArgs({
  allowPositionals: true,
  options: {
    lateral: {
      type: "string",
      default: fileURLToPath(new URL("../target/release/lateral", import.meta.url)),
    },
    // Where the layers and spirv-val are installed.
    prefix: { type: "string", default: "/usr" },
    "interpreter-only": { type: "boolean", default: false },
  },
});

const scratch = mkdtempSync(join(tmpdir(), "lateral-validate-"));
const failures = [];
let runs = 0;

function run(command, args, env) {
  return spawnSync(command, args, {
    env: { ...process.env, ...env },
    encoding: "utf8",
    maxBuffer: 1 << 28,
    timeout: TIME_LIMIT_MS,
  });
}

function validateRun(script, base, { tier, asFunctions }) {
  const log = join(scratch, `${runs++}.log`);
  const flags = ["--parallel", "--device", "gpu", "--tier", tier];
  const { status, stderr } = run(options.lateral, ["run", script, ...flags], {
    LATERAL_BASE: base,
    LATERAL_GPU_FUNCTIONS: asFunctions,
    LATERAL_KEEP_SHADERS: scratch,
    VK_ADD_LAYER_PATH: join(options.prefix, "share/vulkan/explicit_layer.d"),
    VK_INSTANCE_LAYERS: LAYER,
    VK_KHRONOS_VALIDATION_VALIDATE_SYNC: "true",
    VK_KHRONOS_VALIDATION_REPORT_FLAGS: "error,warn",
    VK_KHRONOS_VALIDATION_LOG_FILENAME: log,
    LD_LIBRARY_PATH: [process.env.LD_LIBRARY_PATH, join(options.prefix, "lib")]
      .filter(Boolean)
      .join(":"),
  });
  // The layer makes its log as it starts, so this throws if it was not loaded.
  const messages = readFileSync(log, "utf8") + stderr;
  if (status !== 0 || messages)
    failures.push(`${script} (base ${base}, ${tier}, functions ${asFunctions}): ${messages}`);
}

function validateModules() {
  const names = readdirSync(scratch).filter((name) => name.endsWith(".spv"));
  for (const name of names) {
    const args = ["--target-env", "vulkan1.2", join(scratch, name)];
    const { status, stdout, stderr, error } = run(join(options.prefix, "bin/spirv-val"), args);
    if (status !== 0 || stdout || stderr) failures.push(`${name}: ${error ?? stdout + stderr}`);
  }
  if (names.length === 0) failures.push("no run gave the driver SPIR-V of Lateral's own");
  return names.length;
}

try {
  for (const script of scripts)
    for (const base of ["0", "1"])
      for (const tier of TIERS.slice(0, options["interpreter-only"] ? 1 : undefined))
        validateRun(script, base, tier);
  console.log(`${runs} runs and ${validateModules()} modules checked.`);
} finally {
  rmSync(scratch, { recursive: true });
}
console.log(failures.join("\n") || "There was no message.");
process.exitCode = failures.length === 0 ? 0 : 1;
