// Builds the engine for the browser, into `node/browser/wasm/`. It needs Rust's target for
// WebAssembly: `rustup target add wasm32-unknown-unknown`. Any arguments are for Cargo.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";
const MODULES = ["engine", "extras"];

/** @param {string} path from the repository's root */
const resolve = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** @type {(verb: string, ...args: string[]) => void} */
function cargo(verb, ...args) {
  const where = ["--manifest-path", resolve("web/Cargo.toml"), "--target-dir", resolve("target")];
  execFileSync("cargo", [verb, ...where, "--profile=web", ...process.argv.slice(2), ...args], {
    stdio: "inherit",
  });
}

cargo("build", "--target", TARGET, "--features=modules");
const built = MODULES.map((name) => resolve(`target/${TARGET}/web/${name}.wasm`));
cargo("run", "--features=bind", "--bin=bind", "--", resolve("node/browser/wasm"), ...built);
