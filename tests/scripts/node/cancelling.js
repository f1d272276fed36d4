// `AbortController`, `EventTarget`, and waiting for events.
const events = require("events");
const timers = require("timers/promises");

require("./in-turn.cjs")({
  target() {
    const [target, log] = [new EventTarget(), []];
    const listener = (event) => log.push([event.type, event.detail, event.target === target]);
    target.addEventListener("a", listener, { once: true });
    target.addEventListener("a", listener);
    target.addEventListener("a", { handleEvent: (event) => event.preventDefault() });
    const send = (cancelable) => target.dispatchEvent(new CustomEvent("a", { detail: 1, cancelable }));
    return [send(true), send(false), log, events.getEventListeners(target, "a").length];
  },
  controller() {
    const [controller, log] = [new AbortController(), []];
    const any = AbortSignal.any([controller.signal]);
    controller.signal.onabort = (event) => log.push(event.type);
    controller.abort();
    controller.abort("again");
    const { name, code, message } = any.reason;
    return [controller, log, name, code, message, any.reason instanceof DOMException];
  },
  throwing: () => AbortSignal.abort(new RangeError("why")).throwIfAborted(),
  timeout: () => timers.setTimeout(60000, 0, { signal: AbortSignal.timeout(1) }).catch((error) => error.cause.name),
  async interval() {
    let count = 0;
    for await (const step of timers.setInterval(1, 2)) if ((count += step) === 6) return count;
  },
  async on() {
    const [emitter, log] = [new events(), []];
    setImmediate(() => {
      for (let n = 0; n < 4; n++) emitter.emit("n", n, -n);
      emitter.emit("error", new Error("over"));
    });
    try {
      for await (const pair of events.on(emitter, "n")) log.push(pair);
    } catch (error) {
      log.push(error.message);
    }
    return [log, emitter.eventNames()];
  },
  once: () => events.once(new events(), "never", { signal: AbortSignal.abort() }),
  counts() {
    const emitter = new events().once("a", () => {}).setMaxListeners(3);
    return [emitter.rawListeners("a")[0].listener === emitter.listeners("a")[0], emitter.getMaxListeners()];
  },
});
