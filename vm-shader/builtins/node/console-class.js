// `console.Console`.
"use strict";

const { newConsoleMethods } = require("./engine");
const { requireInteger, throwArgumentType, throwArgumentValue, throwCoded } = require("./errors");

const globalConsole = console;
// The methods that do the work of each instance.
const instances = new WeakMap();

function requireStream(stream, name) {
  if (typeof stream?.write === "function") return stream;
  const message = "Console expects a writable stream instance for " + name;
  throwCoded(TypeError, "ERR_CONSOLE_WRITABLE_STREAM", message);
}

const ignore = () => {};

// A stream reports a failure as an event, either at once or just after the write's callback.
function writeQuietly(stream, text) {
  try {
    stream.once("error", ignore);
    stream.write(text, (error) => {
      if (error && stream.listenerCount("error") === 0) stream.once("error", ignore);
    });
  } catch (error) {
    if (error instanceof RangeError && /^Maximum call stack/.test(error.message)) throw error;
  } finally {
    stream.removeListener("error", ignore);
  }
}

function inspectOptionsOf({ colorMode = "auto", inspectOptions }, stream) {
  if (colorMode !== "auto" && typeof colorMode !== "boolean") {
    throwArgumentValue("colorMode", colorMode);
  }
  if (inspectOptions !== undefined && (typeof inspectOptions !== "object" || !inspectOptions)) {
    throwArgumentType("options.inspectOptions", "of type object", inspectOptions);
  }
  const showsColors = () => Boolean(stream.isTTY) && (stream.getColorDepth?.() ?? 24) > 2;
  const colors = inspectOptions?.colors ?? (colorMode === "auto" ? showsColors() : colorMode);
  return { ...inspectOptions, colors };
}

function Console(options, ...rest) {
  if (!new.target) return new Console(options, ...rest);
  if (!options || typeof options.write === "function") {
    options = { stdout: options, stderr: rest[0], ignoreErrors: rest[1] };
  }
  const { stdout, stderr = stdout, ignoreErrors = true, groupIndentation = 2 } = options;
  const streams = [requireStream(stdout, "stdout"), requireStream(stderr, "stderr")];
  const methods = newConsoleMethods(
    (isError, text) => {
      const stream = isError ? stderr : stdout;
      if (ignoreErrors) writeQuietly(stream, text);
      else stream.write(text);
    },
    requireInteger(groupIndentation, "groupIndentation", 0, 1000, "&&"),
    streams.map((stream) => inspectOptionsOf(options, stream)),
  );
  instances.set(this, methods);
  // Each is bound, and may be a subclass's.
  for (const name of Object.keys(methods)) {
    this[name] = Object.defineProperty(this[name].bind(this), "name", { value: name });
  }
}

for (const name of Object.keys(newConsoleMethods(ignore, 0, undefined))) {
  Object.assign(Console.prototype, {
    [name](...values) {
      instances.get(this)[name](...values);
    },
  });
}
Object.defineProperty(Console.prototype, Symbol.toStringTag, {
  value: "console",
  configurable: true,
});
Object.defineProperty(Console, Symbol.hasInstance, {
  value: (value) => value === globalConsole || instances.has(value),
});

exports.Console = Console;
