// gpu.js's interface in a page, where every call of a kernel gives a promise.

import { GPU as SharedGPU, Input, Texture, alias, input, utils } from "../gpu.js";
import { V8_MODES } from "../lib/gpu/runner.js";

class GPU extends SharedGPU {
  static isCanvasSupported = "HTMLCanvasElement" in globalThis;
  static isOffscreenCanvasSupported = true;
  static isGPUHTMLImageArraySupported = true;
  static isWebGPUSupported = "gpu" in navigator;
  static isWebAssemblySupported = true;

  static async isWebGPUAvailable() {
    return Boolean(await navigator.gpu?.requestAdapter());
  }

  /** @param {Record<string, any>} settings */
  constructor(settings = {}) {
    // Not even the modes for the CPU run on the page's thread.
    const device = settings.device ?? (V8_MODES.includes(settings.mode) ? "cpu" : "auto");
    super({ ...settings, device });
  }
}

export { GPU, Input, Texture, alias, input, utils };
export default { GPU, Input, Texture, alias, input, utils };
