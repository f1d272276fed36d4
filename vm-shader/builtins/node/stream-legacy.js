// `Stream`, which all streams inherit from, and which older packages build on directly.
"use strict";

const EventEmitter = require("./events");

// Each constructor of a stream is a plain function, since packages call it on their own objects.
function Stream(options) {
  EventEmitter.call(this, options);
}

function inherit(Child, Parent) {
  Object.setPrototypeOf(Child.prototype, Parent.prototype);
  Object.setPrototypeOf(Child, Parent);
}
inherit(Stream, EventEmitter);

// Adds each `[emitter, event, listener]`, and gives a function that removes them all.
function listenToAll(entries) {
  for (const [emitter, event, listener] of entries) emitter.on(event, listener);
  return () => {
    for (const [emitter, event, listener] of entries) emitter.removeListener(event, listener);
  };
}

Stream.prototype.pipe = function (target, options) {
  const source = this;
  const pass = (chunk) => {
    if (target.writable && target.write(chunk) === false) source.pause?.();
  };
  const entries = [
    [source, "data", pass],
    [target, "drain", () => source.readable && source.resume?.()],
  ];
  if (!target._isStdio && options?.end !== false) {
    let isTold = false;
    const tell = (method) => () => {
      if (isTold) return;
      isTold = true;
      target[method]?.();
    };
    entries.push([source, "end", tell("end")], [source, "close", tell("destroy")]);
  }
  const stop = () => {
    source.removeListener("error", fail);
    target.removeListener("error", fail);
    stopListening();
  };
  function fail(error) {
    stop();
    if (this.listenerCount("error") === 0) this.emit("error", error);
  }
  entries.push([source, "end", stop], [source, "close", stop], [target, "close", stop]);
  const stopListening = listenToAll(entries);
  source.prependListener("error", fail);
  target.prependListener("error", fail);
  target.emit("pipe", source);
  return target;
};

module.exports = { Stream, inherit, listenToAll };
