// Opens a page whose worker runs whole scripts in the WebAssembly engine.

import { fileURLToPath } from "node:url";
import { launch, serve } from "../chromium.mjs";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** This runs in the page. A worker that has crashed or is late is replaced. */
function runInPage({ seconds, ...job }) {
  globalThis.worker ??= new Worker("worker.js", { type: "module" });
  const { worker } = globalThis;
  return new Promise((resolve) => {
    function finish(outcome) {
      clearTimeout(timer);
      if (outcome.hasCrashed) worker.terminate();
      if (outcome.hasCrashed) globalThis.worker = undefined;
      resolve(outcome);
    }
    const timer = setTimeout(finish, seconds * 1000, { error: "timed out", hasCrashed: true });
    worker.onmessage = ({ data }) => finish(data);
    worker.onerror = ({ message }) => finish({ error: String(message), hasCrashed: true });
    worker.postMessage(job);
  });
}

/** @param {{ webgpu?: boolean }} [options] */
export async function openEngine(options) {
  const [browser, server] = await Promise.all([launch(options), serve(ROOT)]);
  const page = await browser.newPage({ timezoneId: "UTC", locale: "en-US" });
  await page.goto(`${server.url}tests/browser/engine/`);
  return {
    page,
    requests: server.requests,
    run: (job) => page.evaluate(runInPage, { path: "/script.js", seconds: 120, ...job }),
    close: () => browser.close().finally(server.close),
  };
}
