import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import * as path from "path";
import dual from "dual";
import manifest from "./package.json" with { type: "json" };

const url = new URL("package.json", import.meta.url);
console.log(dual, createRequire(import.meta.url)("dual"), manifest.name);
console.log(JSON.parse(await readFile(url, "utf8")), await import(new URL("marked.mjs", url)));
console.log(["dual", "./absent.csv"].map((name) => path.basename(import.meta.resolve(name))));
