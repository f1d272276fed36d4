// Runs an example under node, for the tests to compare the page with.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { decodePng } from "../../examples/png.js";

/** Gives what it prints, less the line about its file, and what it draws. */
export function underNode(file, args) {
  const cwd = fs.mkdtempSync(join(tmpdir(), "lateral-"));
  try {
    const script = fileURLToPath(new URL(`../../examples/${file}`, import.meta.url));
    const stdout = execFileSync(process.execPath, [script, ...args.split(" ")], { cwd }).toString();
    const [png] = fs.readdirSync(cwd);
    const picture = png && decodePng(fs.readFileSync(join(cwd, png)));
    return { text: stdout.replace(/^Wrote .*\n/m, ""), picture };
  } finally {
    fs.rmSync(cwd, { recursive: true });
  }
}
