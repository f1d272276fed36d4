// Bundles the library into `dist/`, with the engine that `web/build.mjs` has put in `wasm/`.
//
// The library is node's own `lib/`, in which a file of `browser/lib/` takes the place of the one with
// the same path. Only that file itself still gets the original.

import { copyFileSync, existsSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { GUEST_FILES, guestScript } from "../lib/engine.js";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const [SHARED, DIST] = [join(HERE, "../lib"), join(HERE, "dist")];
const BINARIES = ["engine_bg.wasm", "extras_bg.wasm"];

/** @type {import("esbuild").Plugin} */
const overlay = {
  name: "overlay",
  setup({ onResolve }) {
    onResolve({ filter: /^node:/ }, () => ({ path: join(HERE, "shims.js") }));
    onResolve({ filter: /^\./ }, ({ path, resolveDir, importer }) => {
      const name = relative(SHARED, join(resolveDir, path.replace(/(\.js)?$/, ".js")));
      const own = join(HERE, "lib", name);
      const isReplaced = !name.startsWith("..") && own !== importer && existsSync(own);
      return isReplaced ? { path: own } : undefined;
    });
  },
};

async function bundle() {
  // Names are kept, since messages quote them.
  /** @type {import("esbuild").BuildOptions} */
  const common = {
    absWorkingDir: HERE,
    outdir: DIST,
    bundle: true,
    format: "esm",
    minifySyntax: true,
    minifyWhitespace: true,
  };
  await build({
    ...common,
    entryPoints: ["index.js", "gpu.js"],
    splitting: true,
    chunkNames: "shared",
    plugins: [overlay],
    inject: ["set-immediate.js"],
  });
  // It is one file, since by default Vite cannot split a worker.
  await build({
    ...common,
    entryPoints: ["worker.js"],
    define: { GUEST_SCRIPT: JSON.stringify(guestScript(GUEST_FILES)) },
  });
  for (const name of BINARIES) copyFileSync(join(HERE, "wasm", name), join(DIST, name));
}

rmSync(DIST, { recursive: true, force: true });
if (existsSync(join(HERE, "wasm"))) await bundle();
else console.error("The browser's export is left out. For that, first run `node web/build.mjs`.");
