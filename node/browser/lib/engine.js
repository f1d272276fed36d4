// The page's one engine, which is in a worker that starts when it is first needed.

import { Obstacle } from "../../lib/graph/format.js";
import { statistics } from "../../lib/reports.js";
import { Version } from "./version.js";

/** @typedef {import("../worker.js").Errands} Errands */
/** @typedef {"sound" | "lost" | "broken"} Health `lost` is for data that only the GPU had. */

/** @param {unknown[]} parts Counts the bytes of those that are not handles. */
const bytesOf = (parts) =>
  parts.reduce((/** @type {number} */ sum, part) => sum + (Object(part).byteLength ?? 0), 0);

export class Engine {
  // Bundlers find a worker only if it is written in just this way.
  #worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  /** @type {{ resolve: (value: any) => void, reject: (error: Error) => void } | undefined} */
  #asker;
  /** @type {Health} */
  health = "sound";
  /** @type {string | undefined} Why it is not sound. */
  #problem;

  constructor() {
    this.#worker.onmessage = ({ data: { value, problem, health } }) => {
      if (problem === undefined) this.#asker?.resolve(value);
      else if (health === "sound") this.#asker?.reject(new Obstacle(problem));
      else this.stop(problem, health);
      this.#asker = undefined;
    };
    this.#worker.onerror = (event) =>
      this.stop(event.message ?? "its worker, `worker.js`, could not be loaded");
  }

  get isBusy() {
    return this.#asker !== undefined;
  }

  /**
   * Nothing else ends a call. Another engine takes this one's place.
   * @param {string} problem
   * @param {Health} health
   */
  stop(problem, health = "broken") {
    [this.#problem, this.health] = [problem, health];
    this.#worker.terminate();
    this.#asker?.reject(new Obstacle(problem));
    this.#asker = undefined;
  }

  /**
   * It must be the caller's turn.
   * @template {keyof Errands} Name
   * @param {Name} name
   * @param {Parameters<Errands[Name]>} args
   * @returns {Promise<Awaited<ReturnType<Errands[Name]>>>}
   */
  ask(name, ...args) {
    return new Promise((resolve, reject) => {
      if (this.health !== "sound") throw new Obstacle(this.#problem);
      this.#worker.postMessage({ name, args });
      this.#asker = { resolve, reject };
    });
  }

  /** @param {ArrayBufferView} view */
  upload(view) {
    statistics.bytesIn += view.byteLength;
    return this.ask("upload", view);
  }

  /** @param {number} handle */
  async download(handle) {
    const buffer = await this.ask("download", handle);
    statistics.bytesOut += buffer.byteLength;
    return buffer;
  }

  /**
   * @param {import("../../lib/request").Request} request a detached one
   * @param {string} device
   * @param {boolean} keepsArrays
   * @returns the reply, with a version for each buffer that it has `kept`, and for each device array
   *   that may have been `written`. The caller must drop those
   */
  async run(request, device, keepsArrays) {
    const { opening, setUp, mayWrite } = request;
    const { tape, bounds, shapes, text, stringEnds } = request.message;
    const parts = [tape, bounds, shapes, text, stringEnds];
    /** @type {(ArrayBuffer | number)[]} */
    const inputs = [];
    for (const it of /** @type {(ArrayBuffer | Version)[]} */ (request.inputs)) {
      inputs.push(it instanceof Version ? await it.handleIn(this) : it);
    }
    const call = { parts, inputs, opening, setUp, mayWrite, keepsArrays, device };
    const { outcome, report, message, written } = await this.ask("run", call);
    statistics.bytesIn += bytesOf([...parts, ...inputs]);
    statistics.bytesOut += bytesOf([...Object.values(message), ...message.buffers, ...written]);
    /** @type {(it: unknown, isInput: boolean, index: number) => Version | undefined} */
    const versionOf = (it, isInput, index) =>
      typeof it === "number" ? Version.madeIn(this, it, { isInput, index }) : undefined;
    const kept = message.buffers.flatMap((it, i) => versionOf(it, false, i) ?? []);
    return {
      outcome,
      report,
      message,
      keepsArrays: kept.length > 0,
      inputs: written.map((it) => (typeof it === "number" ? undefined : it)),
      kept,
      written: written.map((it, i) => versionOf(it, true, i)),
    };
  }
}

/** @type {Engine | undefined} */
let engine;
/** @type {Promise<unknown>} */
let latest = Promise.resolve();

export function getEngine() {
  if (engine?.health !== "sound") engine = new Engine();
  return engine;
}

/** Ends what the engine is doing, if anything. */
export function stopEngine() {
  if (engine?.isBusy) engine.stop("the call was stopped");
}

/**
 * Does the work once all earlier work has ended.
 * @template T
 * @param {() => Promise<T>} work
 */
export function inTurn(work) {
  const outcome = latest.then(work);
  latest = outcome.then(
    () => {},
    () => {},
  );
  return outcome;
}

/**
 * Does the work again, in a new engine, if the GPU is lost under it.
 * @template T
 * @param {(engine: Engine) => Promise<T>} work
 */
export async function despiteLoss(work) {
  const first = getEngine();
  try {
    return await work(first);
  } catch (error) {
    if (first.health !== "lost") throw error;
    console.warn("The GPU was lost; lateral-js computes again what it held");
    return work(getEngine());
  }
}
