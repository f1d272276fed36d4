// Runs one command and measures it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

// The binary that every benchmark measures.
export const lateral =
  process.env.LATERAL ?? fileURLToPath(new URL("../target/release/lateral", import.meta.url));

const MEMORY_POLL_MS = 5;

// Linux keeps the peak for as long as the process lives. Elsewhere this gives NaN.
function peakResidentBytes(pid) {
  try {
    return 1024 * /^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];
  } catch {
    return NaN;
  }
}

// Throws unless the command succeeds.
export async function measureProcess(command, args, environment = {}) {
  const start = performance.now();
  const child = spawn(command, args, {
    env: { ...process.env, ...environment },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let stdout = "";
  let stderr = "";
  let hostBytes = NaN;
  child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
  const poll = setInterval(() => {
    hostBytes = peakResidentBytes(child.pid) || hostBytes;
  }, MEMORY_POLL_MS);
  const [status, signal] = await once(child, "close").finally(() => clearInterval(poll));
  const processMs = performance.now() - start;
  const fail = (problem) => {
    throw new Error(`${command} ${args.join(" ")}: ${problem}\n${stderr}`.trimEnd());
  };
  if (status !== 0) fail(`ended with ${signal ?? `status ${status}`}`);
  return { stdout, stderr, processMs, hostBytes, fail };
}

// Throws unless the command succeeds, prints `expected`, and reports its `kernel_ms`.
export async function measure(command, args, expected, environment = {}) {
  const run = await measureProcess(command, args, environment);
  const { stdout, stderr, processMs, hostBytes, fail } = run;
  if (stdout !== expected) fail("its output differs from the recorded one");
  const kernelMs = Number(/^kernel_ms (\S+)$/m.exec(stderr)?.[1] ?? fail("printed no kernel_ms"));
  return { kernelMs, processMs, hostBytes };
}
