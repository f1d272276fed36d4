// One call from a page. Its inputs are copied at once, calls take turns in the worker, and nothing
// in the page changes until one has succeeded.

import { zoneFor } from "../lib/agreement/zone.js";
import { Capture, Resident } from "../lib/capture/capture.js";
import { requireLikelyRun } from "../lib/capture/reasons.js";
import { variablesOf } from "../lib/capture/variables.js";
import { Storage, storageOf } from "../lib/device-array.js";
import { Obstacle, Outcome } from "../lib/graph/format.js";
import { Originals } from "../lib/originals.js";
import { decodeReply, writesOf } from "../lib/reply.js";
import { explainRun } from "../lib/reports.js";
import { Request } from "../lib/request.js";
import { finishAsync } from "../lib/steps.js";
import { changedKeysOfBuiltIns, sharedGlobalsOf } from "./lib/capture/built-ins.js";
import { findsNewProperty } from "./lib/capture/realm.js";
import { despiteLoss } from "./lib/engine.js";
import { Version, insure } from "./lib/version.js";

/** @typedef {import("../lib/job").Job} Job */

/** No other engine is to be agreed with, so Lateral's own patterns and tables hold. */
const TERMS = { mayMatch: true, allowsModifiers: true, properties: [""], blocks: {} };
/** There is no second try, so a capture takes every function that it can reach. */
const APPETITE = { isThorough: true, isGreedy: true, allowanceMs: Infinity, searchMs: Infinity };

/** @type {Set<Call>} Oldest first. */
const pending = new Set();

/** @param {Error} obstacle */
export const refusalOf = ({ message }) =>
  message.replace("`scope`", "`scope`, or build with lateral-js/plugin");

/** @param {string} what */
function conflict(what) {
  const error = new Error(`While the call was pending, the program changed ${what}`);
  return Object.assign(error, { code: "ERR_LATERAL_CONFLICT" });
}

/**
 * @param {unknown[]} call the function, `this` and the arguments
 * @param {Job["scope"]} scope
 * @throws {Obstacle}
 */
export function captureCall(call, scope = {}) {
  for (;;) {
    const capture = new Capture({ ...APPETITE, wanted: new Set(), scope });
    const message = capture.capture(call);
    if (findsNewProperty(capture)) continue;
    requireLikelyRun(capture);
    return { capture, message };
  }
}

export class Call {
  /** @type {Map<Storage, Version>} What each device array is for this call. */
  #versions = new Map();
  /** @type {Map<unknown, Resident>} */
  #residents = new Map();
  /** @type {Set<unknown>} Those of its inputs that earlier calls have written since it was made. */
  #written = new Set();
  #call;
  #copy;

  /**
   * @param {Job} job
   * @param {import("../lib/job").Call} call
   * @throws {Obstacle}
   */
  constructor(job, [fn, receiver, args]) {
    this.job = job;
    for (const value of args) {
      const storage = storageOf(value);
      if (!storage) continue;
      this.#residents.set(value, new Resident(storage));
      this.#versions.set(storage, Version.of(storage));
    }
    this.#call = [fn, receiver, ...args.map((value) => this.#residents.get(value) ?? value)];
    this.#copy = this.#makeCopy();
    pending.add(this);
  }

  #makeCopy() {
    const { capture, message } = captureCall(this.#call, this.job.scope);
    const request = new Request({
      message,
      inputs: message.buffers.map((it) => this.#versions.get(it) ?? it),
      // Each callback gets its own copy of the loop, with its own compiled code and launches.
      scripts: capture.scripts.map((it, i) =>
        i ? it : { ...it, text: `${it.text} // ${this.job.history.id}` },
      ),
      mayWrite: capture.mayWrite,
      zone: zoneFor(capture),
      terms: { ...TERMS, changed: changedKeysOfBuiltIns(capture) },
      setUp: sharedGlobalsOf(capture).map((name) => ["likeness", "matchGlobal", name, []]),
    }).detached();
    return { capture, request, originals: new Originals(capture, request) };
  }

  /** The variables that no longer have the values that the call knows of. */
  #newVariables() {
    return [...this.#copy.capture.closures.values()].flatMap(({ fn, variables, isFixed }) =>
      [...variablesOf(fn, isFixed ? [] : [...variables.keys()])]
        .filter(([name, value]) => !Object.is(value, variables.get(name)))
        .map(([name, value]) => ({ variables, name, value })),
    );
  }

  /** What earlier calls have written is an input too, since node would have made those first. */
  #catchUp() {
    const { capture, request, originals } = this.#copy;
    capture.buffers.forEach((it, i) => {
      if (it instanceof Storage) request.inputs[i] = Object(this.#versions.get(it));
    });
    if (this.#written.size === 0) return;
    const changed = originals.changedIds((id) => !this.#written.has(capture.nodes[id]));
    if (changed.length > 0 || this.#newVariables().length > 0) {
      throw conflict("an input, and an earlier call changed another");
    }
    this.#copy = this.#makeCopy();
  }

  /**
   * Makes the call, when its turn has come.
   * @returns {Promise<{ value: unknown, hasThrown: boolean }>}
   * @throws {Obstacle}
   */
  async make() {
    this.#catchUp();
    const { device, history, limit, keepsArrays, isFrame = false } = this.job;
    const { capture, request } = this.#copy;
    /** @type {Version[]} */
    let outputs = [];
    try {
      const { reply, value, decoder, arrays } = await despiteLoss(async (engine) => {
        const start = performance.now();
        const reply = await engine.run(request, device, keepsArrays || isFrame);
        const ms = capture.uses.mayVary() ? Infinity : performance.now() - start;
        outputs = [...reply.kept, ...reply.written].filter((it) => it !== undefined);
        const { value, decoder, kept } = await finishAsync(decodeReply(capture, reply, true));
        /** @type {[Storage, Version][]} */
        const arrays = [...kept].map(([storage, index]) => [storage, reply.kept[index]]);
        reply.written.forEach((it, i) => it && arrays.push([capture.buffers[i], it]));
        for (const [{ type, length }, version] of arrays) version.describe(type, length);
        const versions = arrays.map(([, version]) => version);
        await insure(versions, request, ms, isFrame);
        return { reply, value, decoder, arrays };
      });
      limit?.check();
      if (reply.outcome === Outcome.THREW) return { value, hasThrown: true };
      const reason = device === "auto" ? "a page leaves every call to it" : "`device` asks for it";
      const explanation = explainRun(reply.report, reason);
      if (device === "gpu" && explanation.device !== "gpu") {
        const blocked = explanation.loops.find((loop) => loop.reason)?.reason;
        throw new Obstacle(
          blocked ?? "the call has no loop of 64 or more iterations that can split",
        );
      }
      if (request.mayWrite) this.#commit(writesOf(capture, request, reply, decoder));
      for (const [storage, version] of arrays) this.#handOver(storage, version);
      history.note(explanation);
      const [given = value] = [...this.#residents].find(([, it]) => it === value) ?? [];
      return { value: given, hasThrown: false };
    } finally {
      for (const version of outputs) version.drop();
    }
  }

  /** @param {Map<number, () => void>} writes by node */
  #commit(writes) {
    if (writes.size === 0) return;
    const { capture, originals } = this.#copy;
    const cells = capture.cells.filter((it) => writes.has(Number(capture.ids.get(it.box))));
    const hasClashed =
      cells.some((it) => !Object.is(it.handle.get(), it.first)) ||
      originals.changedIds((id) => writes.has(id)).length > 0;
    if (hasClashed) throw conflict("something that the call also changed");
    const later = [...pending].filter((it) => it !== this);
    const befores = later.map((it) => (cells.length > 0 ? it.#newVariables() : undefined));
    for (const write of writes.values()) write();
    for (const { handle, box } of cells) handle.set(box.value);
    later.forEach((call, i) => {
      for (const id of writes.keys()) {
        if (call.#copy.capture.ids.has(capture.nodes[id])) call.#written.add(capture.nodes[id]);
      }
      for (const { variables, name, value } of befores[i] ? call.#newVariables() : []) {
        if (befores[i]?.some((it) => it.variables === variables && it.name === name)) continue;
        variables.set(name, value);
        call.#written.add(variables);
      }
    });
  }

  /**
   * Gives a device array, and the later calls that have it, what the call has made or written.
   * @type {(storage: Storage, version: Version) => void}
   */
  #handOver(storage, version) {
    const old = this.#versions.get(storage);
    for (const call of old ? pending : []) {
      if (call.#versions.get(storage) === old) call.#versions.set(storage, version);
    }
    // The program may have cleared it, or disposed of it.
    if (Object(storage).version === old) version.giveTo(storage);
  }

  end() {
    pending.delete(this);
  }
}
