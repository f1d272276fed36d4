// Builds the playground into `dist/`, and first the engine if that has not been built.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { GALLERY } from "./src/gallery.js";

const ENGINE = "../node/browser/wasm";

/** @param {string} path */
const read = (path) => fs.readFileSync(path, "utf8");

/** @param {string[]} args */
const node = (...args) => execFileSync(process.execPath, args, { stdio: ["ignore", "ignore", 2] });

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
if (!fs.existsSync(`${ENGINE}/engine_bg.wasm`)) node("../web/build.mjs");

fs.rmSync("dist", { recursive: true, force: true });
fs.mkdirSync("dist/thumbnails", { recursive: true });
for (const name of ["engine_bg.wasm", "extras_bg.wasm"]) {
  fs.copyFileSync(`${ENGINE}/${name}`, `dist/${name}`);
}
fs.copyFileSync("index.html", "dist/index.html");
fs.copyFileSync("logo.svg", "dist/logo.svg");

for (const { file, thumbnailSize } of GALLERY) {
  if (thumbnailSize) node(`../examples/${file}`, `${thumbnailSize}`, `dist/thumbnails/${file}.png`);
}

const examples = GALLERY.map(({ file }) => [file, read(`../examples/${file}`)]);
const page = await build({
  metafile: true,
  entryPoints: {
    page: "src/main.js",
    styles: "styles/all.css",
    "lateral-worker": "src/workers/lateral.js",
  },
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  alias: { "lateral-engine": "../node/browser/engine.js" },
  // The engine finds its neighbours by relative paths, even if its folder is a link.
  preserveSymlinks: true,
  loader: { ".woff2": "file", ".svg": "dataurl" },
  define: {
    EXAMPLE_TEXTS: JSON.stringify(Object.fromEntries(examples)),
    PICTURE_MODULE: JSON.stringify(read("src/picture.cjs")),
  },
});

// This one is a classic script, since Chromium starts no module worker at an opaque origin.
const compare = await build({
  metafile: true,
  entryPoints: { "compare-worker": "src/workers/compare.js" },
  outdir: "dist",
  bundle: true,
  minify: true,
});

// The libraries and fonts in the site ask that their licences go with them.
const inputs = Object.keys({ ...page.metafile.inputs, ...compare.metafile.inputs });
const packages = new Set(
  inputs.flatMap((path) => /^node_modules\/(?:@.+?\/)?[^/]+/.exec(path) ?? []),
);
const licences = [...packages].map(
  (folder) => `${folder.replace("node_modules/", "# ")}\n\n${read(`${folder}/LICENSE`)}`,
);
fs.writeFileSync("dist/licences.txt", [read("../LICENSE"), ...licences].join("\n\n"));
