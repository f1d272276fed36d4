// Runs one script for each message, in a new realm, and posts back all that came of it.

import { loadEngine, surroundings } from "../../../node/browser/engine.js";

const loading = loadEngine();
/** @type {GPUDevice[]} */
const devices = [];

if (globalThis.GPUAdapter) {
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    devices.push(await requestDevice.call(this, descriptor));
    return devices.at(-1);
  };
}

onmessage = async ({ data: { path, text, files = {}, settings, losesGpuAt } }) => {
  const printed = ["", "", ""];
  const decoders = printed.map(() => new TextDecoder());
  const encoded = Object.entries(files).map(([name, it]) => [name, new TextEncoder().encode(it)]);
  surroundings.files = new Map(encoded);
  surroundings.onOutput = (descriptor, bytes) => {
    printed[descriptor] += decoders[descriptor].decode(bytes, { stream: true });
    if (losesGpuAt && printed[1].includes(losesGpuAt)) devices.pop()?.destroy();
  };
  const outcome = {};
  try {
    const engine = await loading;
    const started = performance.now();
    await engine.start({ runsScript: true, arguments: ["lateral", path], ...settings });
    outcome.status = await engine.run(path, text);
    outcome.ms = performance.now() - started;
    outcome.report = await engine.takeReport();
  } catch (error) {
    outcome.error = `${error}\n${error.cause?.stack ?? ""}`;
    outcome.hasCrashed = error.name === "EngineCrash";
  }
  postMessage({ ...outcome, stdout: printed[1], stderr: printed[2] });
};
