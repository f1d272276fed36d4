// `readline` and `string_decoder`, on input that is cut in awkward places.
const readline = require("readline");
const promises = require("readline/promises");
const { PassThrough, Readable } = require("stream");
const { StringDecoder } = require("string_decoder");

const linesOf = (...chunks) => readline.createInterface({ input: Readable.from(chunks), crlfDelay: Infinity });
const numbered = (count) => Array.from({ length: count }, (_, n) => n).join("\n") + "\n";
async function gather(lines) {
  const all = [];
  for await (const line of lines) all.push(line);
  return all;
}

require("./in-turn.cjs")({
  endings: () => gather(linesOf("a\r", "\nb\rc\n\n", Buffer.of(0xe2, 0x82), Buffer.of(0xac, 10), "last")),
  events: () =>
    new Promise((resolve) => {
      const [lines, log] = [linesOf("a\nb", "c"), []];
      for (const event of ["line", "pause", "close"]) lines.on(event, (line) => log.push(line ?? event));
      lines.on("close", () => resolve(log));
    }),
  async question() {
    const [input, output] = [new PassThrough(), new PassThrough()];
    const asker = promises.createInterface({ input, output });
    setImmediate(() => input.write("Ada\n"));
    const answer = await asker.question("name? ");
    asker.prompt();
    asker.close();
    return [answer, `${output.read()}`, await asker.question("more?").catch((error) => error.code)];
  },
  callback: () => new Promise((resolve) => linesOf("yes\n").question("", resolve)),
  aborted: () => promises.createInterface(new PassThrough()).question("", { signal: AbortSignal.abort() }),
  failure() {
    const input = new PassThrough();
    setImmediate(() => input.destroy(new Error("cut")));
    return gather(readline.createInterface({ input }));
  },
  // A loop takes the lines at hand without waiting, which nothing may be able to tell.
  async jobsBetweenLines() {
    const log = [];
    for await (const line of linesOf(numbered(8))) {
      log.push(line);
      if (line % 3 === 1) Promise.resolve().then(() => log.push("a")).then(() => log.push("b"));
      if (line === "2") process.nextTick(() => log.push("tick"));
    }
    return log.join(" ");
  },
  async sharedIterator() {
    const [lines, log] = [linesOf(numbered(9)), []];
    const iterator = lines[Symbol.asyncIterator]();
    log.push("header " + (await iterator.next()).value);
    for await (const line of lines) {
      log.push(line);
      if (line === "3") iterator.next().then(({ value }) => log.push("stolen " + value));
    }
    return log.join();
  },
  async exits() {
    const [lines, log] = [linesOf(numbered(9)), []];
    for await (const line of lines) if (line === "2") break;
    const find = async () => { for await (const line of lines) if (line > 3) return line; };
    log.push(await find());
    try {
      for await (const line of lines) if (line === "6") throw new Error(line);
    } catch (error) {
      log.push(error.message);
    }
    return [log, await gather(lines)];
  },
  many: async () => (await gather(linesOf(numbered(1500), numbered(1500)))).length,
  decoders: () =>
    ["utf8", "utf16le", "base64", "hex", "latin1"].map((encoding) => {
      const decoder = new StringDecoder(encoding);
      const bytes = Buffer.from("é😀", encoding === "utf16le" ? encoding : "utf8");
      const pieces = [bytes.subarray(0, 1), bytes.subarray(1, 2), bytes.subarray(2, 4), bytes.subarray(4)];
      return pieces.map((piece) => decoder.write(piece)).join("|") + decoder.end(Buffer.of(0xe2));
    }),
  cursor() {
    const output = new PassThrough();
    readline.cursorTo(output, 2, 3);
    readline.moveCursor(output, -1, 2);
    readline.clearLine(output, 0);
    return JSON.stringify(`${output.read()}`);
  },
});
