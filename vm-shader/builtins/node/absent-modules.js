// The modules of node that Lateral lacks. Each loads and has its names, since packages often load
// what they never use. A function fails when it is called, and any other value when it is read.
"use strict";

const { declareMissing, declareUnknown } = require("./errors");
const { METHODS, STATUS_CODES, http2Constants } = require("./http-tables");

const DNS_FUNCTIONS = `Resolver getDefaultResultOrder getServers lookup lookupService resolve resolve4
  resolve6 resolveAny resolveCaa resolveCname resolveMx resolveNaptr resolveNs resolvePtr resolveSoa
  resolveSrv resolveTxt reverse setDefaultResultOrder setServers`;
const DNS_CODES = `ADDRGETNETWORKPARAMS BADFAMILY BADFLAGS BADHINTS BADNAME BADQUERY BADRESP BADSTR
  CANCELLED CONNREFUSED DESTRUCTION EOF FILE FORMERR LOADIPHLPAPI NODATA NOMEM NONAME NOTFOUND
  NOTIMP NOTINITIALIZED REFUSED SERVFAIL TIMEOUT`;

// Nothing can subscribe, so a channel never has anything to do.
function silentChannel(name) {
  const channel = { name, hasSubscribers: false, publish() {} };
  channel.runStores = (context, work, receiver, ...values) => work.apply(receiver, values);
  return declareMissing(channel, "diagnostics_channel.Channel", "bindStore subscribe unsubscribe");
}

function silentTracing(name) {
  const trace = (work, context, receiver, ...values) => work.apply(receiver, values);
  const traceCallback = (work, position, ...rest) => trace(work, ...rest);
  const tracing = { hasSubscribers: false, traceCallback, tracePromise: trace, traceSync: trace };
  for (const step of ["start", "end", "asyncStart", "asyncEnd", "error"]) {
    tracing[step] = silentChannel(`tracing:${name}:${step}`);
  }
  return declareMissing(tracing, "diagnostics_channel.TracingChannel", "subscribe unsubscribe");
}

// For each module: its functions, its other values, and the answers that are true of Lateral too.
const MODULES = {
  __proto__: null,
  async_hooks: [
    "AsyncLocalStorage AsyncResource createHook executionAsyncId executionAsyncResource triggerAsyncId",
    "asyncWrapProviders",
  ],
  child_process: ["ChildProcess exec execFile execFileSync execSync fork spawn spawnSync"],
  cluster: [
    "Worker disconnect fork on once setupMaster setupPrimary",
    "SCHED_NONE SCHED_RR schedulingPolicy settings",
    { isMaster: true, isPrimary: true, isWorker: false, workers: {} },
  ],
  dgram: ["Socket createSocket"],
  diagnostics_channel: [
    "Channel subscribe unsubscribe",
    "",
    { channel: silentChannel, hasSubscribers: () => false, tracingChannel: silentTracing },
  ],
  dns: [DNS_FUNCTIONS, DNS_CODES + " ADDRCONFIG ALL V4MAPPED"],
  "dns/promises": [DNS_FUNCTIONS, DNS_CODES],
  domain: ["Domain create createDomain", "", { active: null }],
  http: [
    `Agent ClientRequest IncomingMessage OutgoingMessage Server ServerResponse createServer get
    request setMaxIdleHTTPParsers validateHeaderName validateHeaderValue`,
    "globalAgent",
    { METHODS, STATUS_CODES, maxHeaderSize: 16384 },
  ],
  http2: [
    `Http2ServerRequest Http2ServerResponse connect createSecureServer createServer
    getDefaultSettings getPackedSettings getUnpackedSettings performServerHandshake`,
    "sensitiveHeaders",
    { constants: http2Constants },
  ],
  https: ["Agent Server createServer get request", "globalAgent"],
  inspector: ["Session close open waitForDebugger", "Network console", { url: () => undefined }],
  "inspector/promises": ["Session close open waitForDebugger", "console", { url: () => undefined }],
  net: [
    `BlockList Server Socket SocketAddress Stream connect createConnection createServer
    getDefaultAutoSelectFamily getDefaultAutoSelectFamilyAttemptTimeout isIP isIPv4 isIPv6
    setDefaultAutoSelectFamily setDefaultAutoSelectFamilyAttemptTimeout`,
  ],
  punycode: ["decode encode toASCII toUnicode", "ucs2 version"],
  repl: [
    "REPLServer Recoverable isValidSyntax start writer",
    "REPL_MODE_SLOPPY REPL_MODE_STRICT builtinModules",
  ],
  sea: ["getAsset getAssetAsBlob getRawAsset", "", { isSea: () => false }],
  "stream/web": [
    `ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy DecompressionStream
    ReadableByteStreamController ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest
    ReadableStreamDefaultController ReadableStreamDefaultReader TextDecoderStream TextEncoderStream
    TransformStream TransformStreamDefaultController WritableStream WritableStreamDefaultController
    WritableStreamDefaultWriter`,
  ],
  test: ["after afterEach before beforeEach describe it only run skip suite test todo", "mock"],
  "test/reporters": ["dot junit spec tap", "lcov"],
  tls: [
    `SecureContext Server TLSSocket checkServerIdentity connect convertALPNProtocols
    createSecureContext createSecurePair createServer getCiphers`,
    `CLIENT_RENEG_LIMIT CLIENT_RENEG_WINDOW DEFAULT_CIPHERS DEFAULT_ECDH_CURVE DEFAULT_MAX_VERSION
    DEFAULT_MIN_VERSION rootCertificates`,
  ],
  trace_events: ["createTracing getEnabledCategories"],
  v8: [
    `DefaultDeserializer DefaultSerializer Deserializer GCProfiler Serializer cachedDataVersionTag
    deserialize getHeapCodeStatistics getHeapSnapshot getHeapSpaceStatistics getHeapStatistics
    queryObjects serialize setFlagsFromString setHeapSnapshotNearHeapLimit stopCoverage takeCoverage
    writeHeapSnapshot`,
    "promiseHooks startupSnapshot",
  ],
  vm: [
    `Script compileFunction createContext createScript isContext measureMemory runInContext
    runInNewContext runInThisContext`,
    "constants",
  ],
  wasi: ["WASI"],
  worker_threads: [
    `BroadcastChannel MessageChannel MessagePort Worker getEnvironmentData markAsUntransferable
    moveMessagePortToContext postMessageToThread receiveMessageOnPort setEnvironmentData`,
    "SHARE_ENV",
    { isMainThread: true, parentPort: null, resourceLimits: {}, threadId: 0, workerData: null },
  ],
};

const made = new Map();

// It is `undefined` for a module that is not listed.
function absentModule(name) {
  if (made.has(name) || !(name in MODULES)) return made.get(name);
  const [functions, values = "", answers] = MODULES[name];
  const standIns = declareMissing({}, name, functions);
  // Only `node:test` is itself a function.
  const exported = name === "test" ? standIns.test : {};
  // Compilers copy a module's enumerable properties for `import * as`.
  for (const key of Object.getOwnPropertyNames(standIns)) exported[key] = standIns[key];
  made.set(name, declareUnknown(Object.assign(exported, answers), name, values));
  if (name === "dns") exported.promises = absentModule("dns/promises");
  return exported;
}

module.exports = { absentModule };
