"use strict";
// A promise form reads its inputs when it is called, wherever it turns out to run. If V8 must make
// the call after all, the program's later changes are taken back for as long as that takes.
//
// What earlier promise forms write is an input too, since node would have made those calls first.

const { haveSameBytes } = require("../bytes");
const { variablesOf } = require("../capture/variables");
const { Storage } = require("../device-array");
const { Kind, Obstacle } = require("../graph/format");
const { Originals } = require("../originals");
const { Version } = require("../version");
const { Snapshot } = require("./changes");
const { closuresAsCaptured } = require("./closures");
const { mayAffect, mayHaveEffects } = require("./order");

/** @type {(a: Version, b: Version) => boolean} */
const haveSameNumbers = (a, b) => a === b || haveSameBytes(a.copy().buffer, b.copy().buffer);

/** @param {string} what */
function conflict(what) {
  const error = new Error(`While the call was pending, the program changed ${what}`);
  return Object.assign(error, { code: "ERR_LATERAL_CONFLICT" });
}

/** @type {Set<PendingCall>} Oldest first. */
const pending = new Set();

/** Whether a call that is made now may have to see what a pending one writes. */
const hasPendingWriter = () => [...pending].some((it) => mayHaveEffects(it.capture));

/** @param {import("../capture/capture").Capture} capture Gives the calls that it must wait for. */
const writersFor = (capture) => [...pending].filter((it) => mayAffect(it.capture, capture));

class PendingCall {
  /** @type {Map<unknown, [Snapshot, Snapshot][]>} What earlier calls have written since, by node. */
  #earlierWrites = new Map();
  #hasNewVariables = false;
  #endTurn = () => {};
  #ended = new Promise((resolve) => (this.#endTurn = () => resolve(undefined)));

  /**
   * @param {import("../capture/capture").Capture} capture
   * @param {import("../request").Request} request a detached one
   */
  constructor(capture, request) {
    this.capture = capture;
    this.request = request;
    this.originals = new Originals(capture, request);
    const earlier = writersFor(capture);
    /** Resolves when the earlier calls have ended that may write what it reads, if there are any. */
    this.turn = earlier.length > 0 ? Promise.all(earlier.map((it) => it.#ended)) : undefined;
    pending.add(this);
  }

  /** Whether Lateral's copy of its inputs lacks something that an earlier call wrote. */
  get isOutdated() {
    return this.#earlierWrites.size > 0 || this.#hasNewVariables;
  }

  /**
   * Does something that writes on the call's behalf, and tells the later calls what it wrote.
   * @template T
   * @param {() => T} work
   * @param {(id: number) => boolean} [mayChange]
   */
  write(work, mayChange = () => true) {
    const { nodes, kinds, buffers } = this.capture;
    const later = [...pending].slice([...pending].indexOf(this) + 1);
    const readersOf = (/** @type {unknown} */ node) =>
      later.filter((it) => it.capture.ids.has(node));
    const shared = [...nodes.keys()].filter(
      (id) => kinds[id] >= Kind.OBJECT && mayChange(id) && readersOf(nodes[id]).length > 0,
    );
    const befores = shared.map((id) => new Snapshot(this.capture, id));
    const versions = buffers.map((it) => (it instanceof Storage ? it.version : undefined));
    const passOnVariables = this.#watchVariables(later);
    try {
      return work();
    } finally {
      passOnVariables();
      shared.forEach((id, i) => {
        const after = new Snapshot(this.capture, id);
        for (const call of befores[i].differsFrom(after) ? readersOf(nodes[id]) : []) {
          const writes = call.#earlierWrites.get(nodes[id]) ?? [];
          call.#earlierWrites.set(nodes[id], [...writes, [befores[i], after]]);
        }
      });
      for (const { request } of later) {
        request.inputs = request.inputs.map((input) => {
          const storage = buffers[versions.indexOf(/** @type {Version} */ (input))];
          return storage?.version?.pin() ?? input;
        });
      }
    }
  }

  /**
   * @param {PendingCall[]} later
   * @returns {() => void} gives those calls the values that this one has assigned meanwhile
   */
  #watchVariables(later) {
    const closures = [...this.capture.closures.values()];
    const names = closures.flatMap((it) => [...it.portable.assigned]);
    const watched = later.flatMap((call) =>
      [...call.capture.closures.values()]
        .filter((it) => !it.isFixed && names.some((name) => it.variables.has(name)))
        .map((closure) => ({ call, closure, before: variablesOf(closure.fn, names) })),
    );
    return () => {
      for (const { call, closure, before } of watched) {
        for (const [name, value] of variablesOf(closure.fn, names)) {
          if (!closure.variables.has(name) || Object.is(value, before.get(name))) continue;
          closure.variables.set(name, value);
          call.#hasNewVariables = true;
        }
      }
    };
  }

  /**
   * Does the work with the call's device arrays as it got them, and then gives each the version of
   * whoever changed it.
   * @template T
   * @param {() => T} work
   */
  withOwnVersions(work) {
    /** @type {[Storage, Version, Version | undefined][]} */
    const swaps = [];
    this.capture.buffers.forEach((storage, i) => {
      const own = this.request.inputs[i];
      if (!(own instanceof Version) || storage.version === own) return;
      swaps.push([storage, own, storage.version]);
      storage.version = own;
    });
    let hasClashed = false;
    let value;
    try {
      value = work();
    } finally {
      for (const [storage, own, newer] of swaps) {
        const isWritten = newer !== undefined && !haveSameNumbers(own, storage.current());
        const isChanged = !isWritten || !haveSameNumbers(own, newer);
        hasClashed ||= isWritten && isChanged;
        if (isChanged) storage.replace(newer);
        else newer.drop();
      }
    }
    if (hasClashed) throw conflict("a device array that the call also changed");
    return value;
  }

  /**
   * Lets V8 make the call as it would have when it was captured.
   * @template T
   * @param {(substitute: (value: any) => any) => T} work must pass the call's functions through `substitute`
   */
  inV8(work) {
    /** @type {[Snapshot, Snapshot][]} */
    const takenBack = [];
    let hasClashed = false;
    let value;
    try {
      let substitute;
      try {
        substitute = closuresAsCaptured(this.capture);
        for (const id of this.originals.changedIds()) {
          const node = this.capture.nodes[id];
          const present = new Snapshot(this.capture, id);
          try {
            this.originals.restore(id);
            for (const [before, after] of this.#earlierWrites.get(node) ?? []) before.redo(after);
          } finally {
            takenBack.push([new Snapshot(this.capture, id), present]);
          }
        }
      } catch (error) {
        throw conflict(error instanceof Obstacle ? error.message : `an input for good (${error})`);
      }
      value = this.withOwnVersions(() => this.write(() => work(substitute)));
    } finally {
      for (const [past, present] of takenBack) hasClashed = past.redo(present) || hasClashed;
    }
    if (hasClashed) throw conflict("something that the call also changed");
    return value;
  }

  end() {
    pending.delete(this);
    for (const it of this.request.inputs) if (it instanceof Version && it.isDropped) it.drop();
    this.#endTurn();
  }
}

module.exports = { PendingCall, hasPendingWriter, writersFor };
