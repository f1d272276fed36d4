// Starts headless Chromium and a static server, for the tests and benchmarks that need a browser.

import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { chromium } from "playwright-core";
import sirv from "sirv";

const EXECUTABLE = process.env.LATERAL_CHROMIUM ?? "/usr/bin/chromium";

const LOOPBACK_ONLY = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

const SOFTWARE_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];

/** For the `skip` option of `node:test`. With `LATERAL_REQUIRE_BROWSER=1`, the tests fail instead. */
export const skip =
  !existsSync(EXECUTABLE) && !process.env.LATERAL_REQUIRE_BROWSER && `${EXECUTABLE} is missing`;

/**
 * @param {{ webgpu?: boolean }} [options] `webgpu` gives SwiftShader. Without it there is no adapter.
 * @returns {Promise<import("playwright-core").Browser>}
 */
export function launch({ webgpu = false } = {}) {
  const args = [...LOOPBACK_ONLY, ...(webgpu ? SOFTWARE_WEBGPU : [])];
  return chromium.launch({ executablePath: EXECUTABLE, args });
}

/**
 * Serves a folder on loopback as a plain static host does, with no special headers.
 * @param {string} folder
 * @returns {Promise<{ url: string, requests: string[], close: () => void }>} `url` ends with a
 *   slash, and `requests` has the paths that have been asked for
 */
export async function serve(folder) {
  /** @type {string[]} */
  const requests = [];
  const server = createServer(sirv(folder, { dev: true }));
  server.prependListener("request", (request) => requests.push(String(request.url)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  function close() {
    server.close();
    server.closeAllConnections();
  }
  return { url: `http://127.0.0.1:${port}/`, requests, close };
}
