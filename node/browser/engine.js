// A worker's one engine, which is `web/engine.rs` as WebAssembly. It computes on the calling thread,
// so only a worker should load it, and the way to stop it is to terminate that worker.

import { crash } from "./surroundings.js";

export { surroundings } from "./surroundings.js";

/**
 * @typedef {object} Settings
 * @property {boolean} [parallel]
 * @property {"auto" | "gpu" | "cpu"} [device] `auto` never opens a software adapter, and `gpu` does
 * @property {"auto" | "interpreter" | "compiled"} [tier]
 * @property {string[]} [arguments] all of `process.argv`
 * @property {number} [seed]
 * @property {number} [maxMemory] in bytes
 * @property {boolean} [explains] as `--explain`, it makes the report count and time every loop
 * @property {boolean} [listsCode] keeps the typed form and the WGSL for `takeListing`
 * @property {boolean} [runsScript] for one call of `run`, which may use `surroundings.files`
 * @property {[string, string]} [expectedScript] what `run` will get, so that it starts from the hints of earlier runs
 * @property {boolean} [leavesResultsOnGpu] spares their copies, and so loses them if the GPU is lost
 *
 * @typedef {object} Engine A number stands for a value. Calls are made in order, one at a time.
 * @property {(settings: Settings) => Promise<void>} start makes a new realm, which keeps the GPU
 * @property {(path: string, text: string) => Promise<number>} run gives the exit status
 * @property {(path: string, text: string) => Promise<string>} inspect gives the bytecode
 * @property {() => Promise<any>} takeReport as `--report` writes it
 * @property {() => Promise<string>} takeListing
 * @property {(device: string) => Promise<void>} setDevice
 * @property {(name: string, text: string) => Promise<number>} evaluate
 * @property {(bytes: Uint8Array) => Promise<number>} upload makes an `ArrayBuffer`
 * @property {(buffer: number) => Promise<Uint8Array<ArrayBuffer>>} download
 * @property {(numbers: ArrayLike<number>) => Promise<number>} putNumbers makes an array
 * @property {(value: number) => Promise<number>} getNumber
 * @property {(fn: number, values: ArrayLike<number>) => Promise<number>} call
 * @property {(values: ArrayLike<number>) => Promise<void>} release
 * @property {(buffer: number) => Promise<Place | undefined>} locate gives a place that holds until
 *   the next call, unless all the bytes are on the CPU
 *
 * @typedef {{ device: GPUDevice, buffer: GPUBuffer, offset: number, length: number }} Place in bytes
 */

const PLAIN_METHODS = `run inspect takeListing setDevice evaluate upload download putNumbers
  getNumber call release locate`.split(/\s+/);

/** After one of these, the engine makes no more calls, and its worker must be replaced. */
export class EngineCrash extends Error {
  name = "EngineCrash";
}

/** @param {unknown} error what a trap has thrown */
function describeCrash(error) {
  const isOverflow = error instanceof RangeError && error.message.includes("call stack");
  if (isOverflow) return "the script is nested too deeply for this browser";
  return `the engine has stopped: ${crash.cause ?? error}`;
}

/** @returns {Promise<Engine>} */
export async function loadEngine() {
  if (!("Suspending" in WebAssembly)) {
    throw new Error("Lateral needs WebAssembly's promise integration, which this browser lacks");
  }
  /** @type {Record<string, Function>} */
  // The cast keeps tsc out of the generated file.
  const exported = await import(/** @type {string} */ ("./wasm/engine.js"));
  await exported.default();

  /** @type {Promise<unknown>} */
  let latest = Promise.resolve();
  /** @type {EngineCrash | undefined} */
  let fatal;

  /** @type {(name: string, args: unknown[]) => Promise<any>} */
  async function invoke(name, args) {
    if (fatal) throw fatal;
    try {
      return await exported[name](...args);
    } catch (error) {
      // The engine's own errors are plain ones. Any other has left its frames half done.
      if (/** @type {Error} */ (error).constructor === Error) throw error;
      throw (fatal = new EngineCrash(describeCrash(error), { cause: error }));
    }
  }

  /** @type {(name: string, ...args: unknown[]) => Promise<any>} */
  function inTurn(name, ...args) {
    const outcome = latest.then(() => invoke(name, args));
    latest = outcome.catch(() => {});
    return outcome;
  }

  const plain = PLAIN_METHODS.map((name) => [name, inTurn.bind(undefined, name)]);
  return {
    ...Object.fromEntries(plain),
    start: (/** @type {Settings} */ settings) => inTurn("start", JSON.stringify(settings)),
    takeReport: () => inTurn("takeReport").then(JSON.parse),
  };
}
