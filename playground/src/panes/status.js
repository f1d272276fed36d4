// The bar along the bottom: what is going on, how far it has come, and on which adapter.

import { byId } from "../dom.js";
import { counted } from "../wording.js";

const progress = byId("progress", HTMLProgressElement);

/** @typedef {Extract<News, { type: "launch" }>} Launch */

/** @type {Launch | undefined} */
let launch;
let pipelines = 0;

/** @type {(state: "ready" | "busy" | "done" | "failed", text: string) => void} */
export function showStatus(state, text) {
  const status = byId("status");
  status.dataset.state = state;
  status.textContent = status.title = text;
}

function showActivity() {
  const doings = [];
  if (launch) doings.push(`${counted(launch.iterations, "iteration")} on the ${launch.device}`);
  if (pipelines > 0) doings.push(`Compiling ${counted(pipelines, "pipeline")}`);
  byId("activity").hidden = doings.length === 0;
  progress.labels[0].textContent = doings.join(" · ");
  if (launch) progress.value = launch.done / launch.iterations;
  else progress.removeAttribute("value");
}

/** @param {Launch} [latest] */
export function showLaunch(latest) {
  launch = latest && latest.done < latest.iterations ? latest : undefined;
  showActivity();
}

/** @param {number} count */
export function showPipelines(count) {
  pipelines = count;
  showActivity();
}

/** @param {string} text */
function showAdapter(text) {
  byId("adapter").textContent = byId("adapter").title = text;
}

/** The engine opens a GPU only when a loop wants one, so until then the page asks for itself. */
async function describeAdapter() {
  if (!isSecureContext) return "No GPU: WebGPU needs HTTPS or localhost";
  if (!navigator.gpu) return "No GPU: this browser has no WebGPU";
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) return "No GPU: this browser offers no WebGPU adapter";
  const { description, vendor, architecture, isFallbackAdapter } = adapter.info;
  const name = description || `${vendor} ${architecture}`.trim() || "an unnamed adapter";
  return isFallbackAdapter ? `${name}: software, so Auto leaves it unused` : `GPU: ${name}`;
}

const offered = describeAdapter();
offered.then(showAdapter);

/** @type {(report: RunReport, device: Device) => Promise<void>} */
export async function showAdapterOf({ adapter, no_gpu }, device) {
  const usual = await offered;
  // The page's own words say more than the engine's about an adapter that Auto would never use.
  const wasExpected = usual.startsWith("GPU") || device === "gpu";
  if (no_gpu && wasExpected) showAdapter(`No GPU: ${no_gpu}`);
  else showAdapter(adapter ? `GPU: ${adapter}` : usual);
}
