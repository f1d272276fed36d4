// Runs scripts with the base kernel, and gives each module that they use to Dawn, which is Chromium's
// WebGPU, on a device with default limits and no features. See README.md.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { create } from "webgpu";

const TIME_LIMIT_MS = 600_000;

const { values: options, positionals: scripts } = parseArgs({
  allowPositionals: true,
  options: {
    lateral: {
      type: "string",
      default: fileURLToPath(new URL("../target/release/lateral", import.meta.url)),
    },
    // Dawn's null backend checks all that WebGPU specifies, and spares the driver's compiler.
    backend: { type: "string", default: "null" },
    // The modules that earlier runs have kept, in place of scripts.
    folder: { type: "string" },
  },
});

function keepModules(folder) {
  for (const script of scripts) {
    for (const asFunctions of ["0", "1"]) {
      const flags = ["--parallel", "--device", "gpu", "--tier", "compiled"];
      execFileSync(options.lateral, ["run", script, ...flags], {
        env: {
          ...process.env,
          LATERAL_BASE: "1",
          LATERAL_GPU_FUNCTIONS: asFunctions,
          LATERAL_KEEP_SHADERS: folder,
        },
        stdio: ["ignore", "ignore", "inherit"],
        timeout: TIME_LIMIT_MS,
      });
    }
  }
}

// Dawn's errors and warnings.
async function complaintsAbout(device, code) {
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code });
  const { messages } = await module.getCompilationInfo();
  device.createComputePipeline({ layout: "auto", compute: { module } });
  const error = await device.popErrorScope();
  const complaints = Array.from(messages, (it) => `line ${it.lineNum}: ${it.message}`);
  return error ? [...complaints, error.message] : complaints;
}

async function checkModules(folder) {
  const gpu = create([`backend=${options.backend}`]);
  // The device works only for as long as its instance is alive.
  globalThis.gpu = gpu;
  const device = await (await gpu.requestAdapter()).requestDevice();
  const names = readdirSync(folder).filter((name) => name.endsWith(".wgsl"));
  const failures = [];
  for (const name of names) {
    const complaints = await complaintsAbout(device, readFileSync(join(folder, name), "utf8"));
    failures.push(...complaints.map((complaint) => `${name}: ${complaint}`));
  }
  for (const entryPoint of ["run", "collect", "chore", "compiled"]) {
    const count = names.filter((name) => name.startsWith(`${entryPoint}-`)).length;
    console.log(`${entryPoint}: ${count} checked`);
    if (count === 0) failures.push(`no module has the entry point ${entryPoint}`);
  }
  return failures;
}

const scratch = mkdtempSync(join(tmpdir(), "lateral-dawn-"));
let failures;
try {
  keepModules(scratch);
  failures = await checkModules(options.folder ?? scratch);
} finally {
  rmSync(scratch, { recursive: true });
}
console.log(failures.join("\n") || "Dawn accepts them all.");
// Dawn would keep the event loop alive.
process.exit(failures.length === 0 ? 0 : 1);
