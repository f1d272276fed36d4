// Node's own modules. Lateral has small parts of a few, and any other use fails with its name.

const NODE_MODULE_NAMES =
  " assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram" +
  " diagnostics_channel dns domain events fs fs/promises http http2 https inspector module net os" +
  " path path/posix path/win32 perf_hooks process punycode querystring readline" +
  " readline/promises repl stream stream/promises stream/web string_decoder timers" +
  " timers/promises tls tty url util util/types v8 vm wasi worker_threads zlib ";

function newNodeModule(path) {
  switch (path) {
    case "node:console":
      return globalObject.console;
    case "node:fs":
      return newFsModule();
    case "node:module":
      return { createRequire };
    case "node:perf_hooks":
      return { performance: globalObject.performance };
    case "node:process":
      return processObject;
    case "node:util":
      return newUtilModule();
  }
  throwUnsupported("the module " + path);
}

function newFsModule() {
  const fs = {
    readFileSync(path, options) {
      const encoding = __hasTag(options, TAG_OBJECT) ? options.encoding : options;
      if (!__hasTag(path, TAG_STRING) || (encoding !== "utf8" && encoding !== "utf-8")) {
        throwUnsupported("fs.readFileSync other than of a path as UTF-8");
      }
      return readTextFile(path);
    },
  };
  declareMissing(fs, "fs", ["createReadStream", "createWriteStream", "existsSync", "mkdirSync"]);
  declareMissing(fs, "fs", ["promises", "readFile", "readdirSync", "statSync", "writeFile"]);
  declareMissing(fs, "fs", ["writeFileSync", "writeSync"]);
  return fs;
}

function newUtilModule() {
  const util = {
    format: (...values) => formatArguments(values),
    inspect: (value, options) => inspectValue(value, options),
  };
  __define(util.inspect, "custom", symbolCustomInspect);
  declareMissing(util, "util", ["deprecate", "inherits", "isDeepStrictEqual", "parseArgs"]);
  declareMissing(util, "util", ["promisify", "types"]);
  return util;
}

function createRequire(filename) {
  let path = toText(filename);
  if (stringHasAt(path, "file://", 0)) path = substring(path, 7, path.length);
  return newRequire(newCommonJsModule(path));
}
