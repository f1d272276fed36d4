// The library's worker. It makes calls in the engine for `lib/engine.js`, which asks one thing at a
// time. `lib/graph/guest.js` is the other end, inside the engine.

import { Outcome } from "../lib/graph/format.js";
import { EngineCrash, loadEngine } from "./engine.js";
import { bitmapFromBytes, bitmapFromGpu } from "./frame.js";

/* global GUEST_SCRIPT */

const OWN = "lateral-js";
const ITEMS_PER_CALL = 1000;

async function startEngine() {
  const engine = await loadEngine();
  await engine.start({ parallel: true, leavesResultsOnGpu: true });
  // @ts-expect-error `build.js` puts the text in its place.
  await engine.evaluate(OWN, GUEST_SCRIPT);
  await engine.evaluate(OWN, '$$modules["./likeness"].matchLanguage([])');
  return engine;
}

const started = startEngine();
// Whoever asks first gets the error.
started.catch(() => {});
/** @type {Set<string>} */
const stepsTaken = new Set();

/** The engine for the length of one errand, with the handles that must then be released. */
class Errand {
  /** @type {Set<number>} */
  held = new Set();
  /** @type {Transferable[]} What the answer moves to the page. */
  transfer = [];

  /** @param {import("./engine.js").Engine} engine */
  constructor(engine) {
    this.engine = engine;
  }

  /** @param {Promise<number>} made */
  async #hold(made) {
    this.held.add(await made);
    return made;
  }

  /** @param {number} handle one that the page will release */
  #give(handle) {
    this.held.delete(handle);
    return handle;
  }

  /** @type {(text: string, ...args: number[]) => Promise<number>} */
  async #call(text, ...args) {
    const fn = await this.#hold(this.engine.evaluate(OWN, text));
    return this.#hold(this.engine.call(fn, args));
  }

  /** @param {number[]} items */
  async #list(items) {
    const list = await this.#call("() => []");
    for (let at = 0; at < items.length; at += ITEMS_PER_CALL) {
      const some = items.slice(at, at + ITEMS_PER_CALL);
      await this.#call("(list, ...items) => list.push(...items)", list, ...some);
    }
    return list;
  }

  /** @param {ArrayBufferView} view */
  #put({ buffer, byteOffset, byteLength }) {
    return this.#hold(this.engine.upload(new Uint8Array(buffer, byteOffset, byteLength)));
  }

  /** @param {ArrayBufferView} view */
  async upload(view) {
    return this.#give(await this.#put(view));
  }

  /** @param {number} handle */
  async download(handle) {
    const { buffer } = await this.engine.download(handle);
    this.transfer.push(buffer);
    return buffer;
  }

  /** @param {number[]} handles */
  async release(handles) {
    await this.engine.release(handles);
  }

  /**
   * @param {object} call
   * @param {ArrayBufferView[]} call.parts of its message
   * @param {(ArrayBuffer | number)[]} call.inputs with a handle for each device array
   * @param {{ name: string, text: string }[]} call.opening
   * @param {[file: string, name?: string, ...args: unknown[]][]} call.setUp
   * @param {boolean} call.mayWrite
   * @param {boolean} call.keepsArrays
   * @param {string} call.device
   */
  async run({ parts, inputs, opening, setUp, mayWrite, keepsArrays, device }) {
    const { engine } = this;
    for (const [file, name, ...args] of setUp) {
      const step = `$$modules["./${file}"].${name}(...${JSON.stringify(args)})`;
      if (!stepsTaken.has(step)) await this.#hold(engine.evaluate(OWN, step));
      stepsTaken.add(step);
    }
    const sent = await inOrder(inputs, async (input) => {
      if (typeof input !== "number") return this.#put(new Uint8Array(input));
      return mayWrite ? this.#call("(buffer) => buffer.slice(0)", input) : input;
    });
    const message = await inOrder(parts, (part) => this.#put(part));
    const request = await this.#list([...message, await this.#list(sent)]);
    const numbers = await this.#hold(engine.putNumbers([-1, Number(mayWrite), 0]));
    const scripts = await inOrder(opening, (it) => this.#hold(engine.evaluate(it.name, it.text)));
    await engine.setDevice(device);
    // An earlier call that failed has left its loops in the report.
    await engine.takeReport();
    const status = await this.#call('$$modules["./guest"].serve', request, numbers, ...scripts);
    const [outcome, report] = [await engine.getNumber(status), await engine.takeReport()];

    const hasReturned = outcome === Outcome.RETURNED;
    const reply = await this.#takeReply(request);
    const written = await inOrder(hasReturned && mayWrite ? sent : [], async (handle, i) =>
      typeof inputs[i] === "number" ? this.#give(handle) : this.download(handle),
    );
    const buffers = await inOrder(reply.buffers, async (handle) =>
      hasReturned && keepsArrays ? this.#give(handle) : this.download(handle),
    );
    return { outcome, report, message: { ...reply, buffers }, written };
  }

  /** @param {number} request where the engine has left the parts of a reply */
  async #takeReply(request) {
    const next = () => this.#call("(parts) => parts.pop()", request);
    const nextBytes = async () => this.download(await next());
    const [bufferCount] = new Uint32Array(await nextBytes());
    return {
      tape: new Float64Array(await nextBytes()),
      bounds: new Uint32Array(await nextBytes()),
      shapes: new Int32Array(await nextBytes()),
      text: new Uint8Array(await nextBytes()),
      stringEnds: new Uint32Array(await nextBytes()),
      buffers: await inOrder(Array.from({ length: bufferCount }), next),
    };
  }

  /** @type {(handle: number, width: number, height: number) => Promise<{ bitmap: ImageBitmap, bytesOut: number }>} */
  async draw(handle, width, height) {
    const place = await this.engine.locate(handle);
    let bitmap = place && bitmapFromGpu(place, width, height);
    const bytesOut = bitmap ? 0 : 4 * width * height;
    bitmap ??= await bitmapFromBytes(await this.engine.download(handle), width);
    this.transfer.push(bitmap);
    return { bitmap, bytesOut };
  }
}

/** @type {<T, R>(items: T[], work: (item: T, index: number) => Promise<R>) => Promise<R[]>} */
async function inOrder(items, work) {
  const results = [];
  for (const item of items) results.push(await work(item, results.length));
  return results;
}

/**
 * An engine that has lost data with its GPU makes no more calls, and nor does one that has crashed.
 * @param {Errand | undefined} errand
 * @returns {Promise<import("./lib/engine.js").Health>}
 */
async function healthAfter(errand) {
  if (!errand) return "broken";
  try {
    await errand.engine.release([...errand.held, await errand.engine.upload(new Uint8Array())]);
    return "sound";
  } catch (error) {
    return error instanceof EngineCrash ? "broken" : "lost";
  }
}

/** @typedef {Pick<Errand, "upload" | "download" | "release" | "run" | "draw">} Errands */

onmessage = async ({ data: { name, args } }) => {
  /** @type {Errand | undefined} */
  let errand;
  try {
    errand = new Errand(await started);
    const value = await Object(errand)[name](...args);
    await errand.release([...errand.held]);
    postMessage({ value }, { transfer: errand.transfer });
  } catch (error) {
    postMessage({
      problem: Object(error).message ?? `${error}`,
      health: await healthAfter(errand),
    });
  }
};
