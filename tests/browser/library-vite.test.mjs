// Packs the npm package, installs it in a new Vite project, and compares that page with node.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launch, serve, skip } from "./chromium.mjs";

const VITE = "vite@8";
const resolve = (path) => fileURLToPath(new URL(path, import.meta.url));

describe("the packed package in a new Vite project", { skip, timeout: 180_000 }, () => {
  const scratch = mkdtempSync(join(tmpdir(), "lateral-vite-"));
  const [stage, root] = [join(scratch, "stage"), join(scratch, "project")];
  let browser, vite, expected;

  before(async () => {
    // As in a release, the native binaries are left to other packages.
    const filter = (path) => !/node_modules|\.node$|[\\/]node[\\/]lateral$/.test(path);
    cpSync(resolve("../../node"), stage, { recursive: true, filter });
    cpSync(resolve("library/vite"), root, { recursive: true });
    writeFileSync(join(root, "package.json"), "{}");
    const run = (cwd, program, ...args) =>
      execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
    const tarball = join(stage, run(stage, "npm", "pack", "--ignore-scripts", "--silent"));
    run(root, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", VITE, tarball);
    const inNode =
      'import("./cases.mjs").then((it) => it.runAll()).then(JSON.stringify).then(console.log)';
    expected = JSON.parse(run(root, process.execPath, "--eval", inNode));
    expected.closure.device = "cpu";
    expected.typed = [11, 21];
    vite = await import(pathToFileURL(createRequire(join(root, "index.html")).resolve("vite")));
    browser = await launch();
  });

  after(async () => {
    await browser?.close();
    rmSync(scratch, { recursive: true });
  });

  async function outcomeAt(url) {
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto(url);
    const outcome = await page.evaluate("window.outcome");
    assert.deepEqual(errors, []);
    await page.close();
    return outcome;
  }

  async function develop(t, settings) {
    const where = { host: "127.0.0.1", port: 0 };
    const server = await vite.createServer({ root, logLevel: "warn", server: where, ...settings });
    t.after(() => server.close());
    await server.listen();
    return server.resolvedUrls.local[0];
  }

  test("runs closures from the development server", async (t) => {
    assert.deepEqual(await outcomeAt(await develop(t)), expected);
  });

  test("takes a scope from the development server, with no plugin", async (t) => {
    const url = await develop(t, { configFile: false });
    assert.deepEqual(await outcomeAt(`${url}no-plugin.html`), [3, 6]);
  });

  test("runs closures from a minified build, on a static host", async (t) => {
    await vite.build({ root, logLevel: "warn" });
    const server = await serve(join(root, "dist"));
    t.after(server.close);
    assert.deepEqual(await outcomeAt(server.url), expected);
  });
});
