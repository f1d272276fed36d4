// `AbortController` and `AbortSignal`.
"use strict";

const { inspect } = require("./engine");
const { DOMException, requireInteger, requireSignal, throwCoded } = require("./errors");
const { EventTarget, trustedEvent } = require("./event-target");

const INSPECT = Symbol.for("nodejs.util.inspect.custom");
const PERMIT = Symbol("permit");

const usualReason = () => new DOMException("This operation was aborted", "AbortError");

// It reaches the private fields of a signal.
let abortSignal;

class AbortSignal extends EventTarget {
  #isAborted = false;
  #reason;
  #handler;
  // The signals that `any` has made of this one.
  #followers = [];

  static {
    abortSignal = (signal, reason) => {
      if (signal.#isAborted) return;
      signal.#isAborted = true;
      signal.#reason = reason;
      signal.dispatchEvent(trustedEvent("abort"));
      for (const follower of signal.#followers.splice(0)) abortSignal(follower, reason);
    };
  }

  constructor(permit = undefined) {
    if (permit !== PERMIT) throwCoded(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
    super();
  }

  static abort(reason = usualReason()) {
    const signal = new AbortSignal(PERMIT);
    abortSignal(signal, reason);
    return signal;
  }

  static timeout(delay) {
    requireInteger(delay, "delay", 0, 2 ** 32 - 1, "&&");
    const signal = new AbortSignal(PERMIT);
    const message = "The operation was aborted due to timeout";
    setTimeout(() => abortSignal(signal, new DOMException(message, "TimeoutError")), delay).unref();
    return signal;
  }

  static any(signals) {
    const leaders = Array.from(signals, (it, index) =>
      requireSignal(it ?? null, `signals[${index}]`),
    );
    const aborted = leaders.find((leader) => leader.aborted);
    if (aborted) return AbortSignal.abort(aborted.reason);
    const signal = new AbortSignal(PERMIT);
    for (const leader of leaders) leader.#followers.push(signal);
    return signal;
  }

  get aborted() {
    return this.#isAborted;
  }

  get reason() {
    return this.#reason;
  }

  get onabort() {
    return this.#handler ?? null;
  }

  set onabort(handler) {
    if (this.#handler === undefined)
      this.addEventListener("abort", (event) => this.#handler?.(event));
    this.#handler = typeof handler === "function" ? handler : null;
  }

  throwIfAborted() {
    if (this.#isAborted) throw this.#reason;
  }

  [INSPECT](depth, options) {
    return `AbortSignal ${inspect({ aborted: this.aborted }, options)}`;
  }
}

class AbortController {
  #signal = new AbortSignal(PERMIT);

  get signal() {
    return this.#signal;
  }

  abort(reason = usualReason()) {
    abortSignal(this.#signal, reason);
  }

  [INSPECT](depth, options) {
    return `AbortController ${inspect({ signal: this.signal }, options)}`;
  }
}

for (const { name, prototype } of [AbortController, AbortSignal]) {
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}

module.exports = { AbortController, AbortSignal };
