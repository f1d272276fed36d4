// The corners of `util`, `os`, `buffer`, `querystring`, `tty` and `TextDecoder` that packages use.
const os = require("os");
const querystring = require("querystring");
const util = require("util");

const { types } = util;
const { rss, heapUsed } = process.memoryUsage();

require("./attempt.cjs")(
  () => querystring.parse("a=1&a=2+3&b&c=%E2%82%AC%zz&&=e"),
  () => querystring.stringify({ "a b": [1, "é"], c: null, d: true }, ";"),
  () => [types.isAsyncFunction(async () => {}), types.isGeneratorFunction(() => {}), types.isGeneratorObject((function* () {})())],
  () => [types.isNumberObject(Object(1)), types.isStringObject("a"), types.isMapIterator(new Map().keys())],
  () => [util.isBuffer(Buffer.of()), util.isString(""), util.isObject(null), util._extend({ a: 1 }, { b: 2 })],
  () => JSON.stringify(util.styleText(["bold", "bgRedBright"], "a", { validateStream: false })),
  () => util.stripVTControlCharacters("\x1b[1;31mred\x1b[0m \x1b]8;;file:a\x07link"),
  () => [util.formatWithOptions({ depth: 0 }, "%s", "a", { b: {} }), util.format({ b: {} }), util.debuglog("none").enabled],
  () => util.callbackify(async (n) => n + 1)(1, console.log),
  () => [Buffer.from("héllo").utf8Slice(1, 3), Buffer.copyBytesFrom(Uint16Array.of(1, 2, 3), 1, 1)],
  () => [new TextDecoder("utf-16le").decode(Buffer.from("\ufeffé😀\ud800", "utf16le")), new TextDecoder("latin1").decode(Buffer.of(233))],
  () => new TextDecoder("utf-16be").decode(Buffer.from("\ufeffé😀", "utf16le").swap16()),
  () => new TextDecoder("utf-16le", { fatal: true }).decode(Buffer.of(1)),
  () => [require("tty").isatty(1), process.stdout.isTTY, process.stdout.columns],
  () => [os.constants.signals.SIGINT, require("constants").O_RDONLY, os.totalmem() >= os.freemem(), typeof os.hostname(), os.loadavg().length],
  () => [rss > 1e6, heapUsed > 0, process.memoryUsage.rss() > 1e6, process.cpuUsage().user > 0],
  () => [require("worker_threads").isMainThread, require("worker_threads").parentPort, require("cluster").isWorker],
  () => [typeof require("http").createServer, "spawn" in { ...require("child_process") }, require("diagnostics_channel").channel("a").hasSubscribers],
);
