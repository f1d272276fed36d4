// Runs scripts in the browser's own engine. A shared script is a stranger's code, and nothing can take
// `import()` from it. So its worker is started by a frame with an opaque origin, which has no storage,
// under a policy that allows no request. A worker made from a blob inherits both.

import { Runner } from "./runner.js";

const POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; worker-src blob:";

const FRAME = `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<script>
  onmessage = ({ source, data, ports }) => {
    if (source !== parent) return;
    window.worker = new Worker(URL.createObjectURL(new Blob([data], { type: "text/javascript" })));
    worker.postMessage(null, ports);
  };
</script>`;

/** The frame can fetch nothing, so the page fetches the worker's code for it. */
export async function fetchSandboxCode() {
  const response = await fetch(new URL("compare-worker.js", import.meta.url));
  if (!response.ok) throw new Error(`Compare could not be loaded: HTTP status ${response.status}`);
  return response.text();
}

/** @param {string} code */
export function startSandbox(code) {
  const { port1, port2 } = new MessageChannel();
  const frame = document.createElement("iframe");
  frame.sandbox.add("allow-scripts");
  frame.hidden = true;
  frame.srcdoc = FRAME;
  frame.onload = () => frame.contentWindow?.postMessage(code, "*", [port2]);
  document.body.append(frame);
  return new Runner(port1, () => {
    port1.close();
    frame.remove();
  });
}
