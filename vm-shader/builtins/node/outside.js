// What the event loop waits for beside its timers: input and signals.
"use strict";

const engine = require("./engine");

// The reads that have found no input yet, oldest first.
const waitingReads = new Set();
// The listener for each signal's number.
const signalListeners = new Map();

function hear([descriptors, signals]) {
  // Each of them reads again, and waits again if an earlier one has taken the input.
  for (const read of [...waitingReads]) if (descriptors.includes(read.descriptor)) read.attempt();
  for (const number of signals) engine.runTask(() => signalListeners.get(number)?.());
}

function updateWatch(moreHolds) {
  engine.watchOutside(waitingReads.size + signalListeners.size > 0 ? hear : undefined, moreHolds);
}

class Read {
  #isHeld = true;

  constructor(descriptor, length, position, callback) {
    Object.assign(this, { descriptor, length, position, callback });
  }

  attempt() {
    const { descriptor, length, position, callback } = this;
    this.cancel();
    let memory;
    try {
      const { callOnDescriptor } = require("./file-calls");
      memory = callOnDescriptor("read", "readDescriptor", descriptor, length, position, false);
    } catch (error) {
      return engine.startImmediate(callback, error);
    }
    if (memory !== undefined) return engine.startImmediate(callback, null, memory);
    waitingReads.add(this);
    updateWatch(this.#isHeld ? 1 : 0);
  }

  cancel() {
    if (waitingReads.delete(this)) updateWatch(this.#isHeld ? -1 : 0);
  }

  // Says whether its wait keeps the process alive.
  hold(isHeld) {
    if (waitingReads.has(this)) updateWatch(isHeld - this.#isHeld);
    this.#isHeld = isHeld;
  }
}

// On a later turn, calls `callback(error, arrayBuffer)`. A position of -1 is the descriptor's own.
function readWhenReady(descriptor, length, position, callback) {
  const read = new Read(descriptor, length, position, callback);
  read.attempt();
  return read;
}

// With no listener, the signal has its usual effect again. Returns false if it cannot be caught.
function setSignalListener(number, listener) {
  if (!engine.listenForSignal(number, listener !== undefined)) return false;
  if (listener === undefined) signalListeners.delete(number);
  else signalListeners.set(number, listener);
  updateWatch(0);
  return true;
}

module.exports = { readWhenReady, setSignalListener };
