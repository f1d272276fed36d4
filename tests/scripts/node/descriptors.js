// Descriptors, handles, file streams, copies and links.
const fs = require("fs");
const { once } = require("events");
const { join } = require("path");
const { Readable } = require("stream");
const { text } = require("stream/consumers");
const { pipeline } = require("stream/promises");
const { promisify } = require("util");

const folder = fs.mkdtempSync(join(require("os").tmpdir(), "lateral-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
const at = (name) => join(folder, name);
const read = (name) => fs.readFileSync(at(name), "utf8");
const failure = (action) => {
  try {
    action();
  } catch (error) {
    return error.message.replaceAll(folder, "");
  }
};
async function eventsOf(stream) {
  const log = [];
  for (const event of ["open", "ready", "finish", "end"]) stream.on(event, () => log.push(event));
  stream.on("error", (error) => log.push(error.code));
  await new Promise((resolve) => stream.on("close", resolve));
  return log;
}

require("./in-turn.cjs")({
  positions() {
    const descriptor = fs.openSync(at("a"), "w+");
    const counts = [fs.writeSync(descriptor, "0123456789"), fs.writeSync(descriptor, Buffer.from("xyz"), 1, 2, 3)];
    fs.appendFileSync(descriptor, "!");
    const buffer = Buffer.alloc(6, ".");
    counts.push(fs.readSync(descriptor, buffer, 1, 4, 2), fs.readSync(descriptor, buffer));
    fs.ftruncateSync(descriptor, 9);
    fs.fsyncSync(descriptor);
    const { size } = fs.fstatSync(descriptor);
    fs.closeSync(descriptor);
    return [counts, `${buffer}`, size, read("a"), failure(() => fs.closeSync(descriptor))];
  },
  failures: () => [
    failure(() => fs.openSync(at("none"))),
    failure(() => fs.openSync(at("a"), "wx")),
    failure(() => fs.writeSync(fs.openSync(at("a")), "x")),
    failure(() => fs.readSync(fs.openSync(folder), Buffer.alloc(1))),
    failure(() => fs.readSync(0, Buffer.alloc(1), 0, 2)),
    failure(() => fs.fstatSync("1")),
    failure(() => fs.copyFileSync(at("none"), at("b"))),
    failure(() => fs.copyFileSync(at("a"), at("a"), fs.constants.COPYFILE_EXCL)),
  ],
  async callbacks() {
    const descriptor = await promisify(fs.open)(at("a"), "r+");
    const results = [await promisify(fs.read)(descriptor, Buffer.alloc(3), 0, 3, null)];
    results.push(await promisify(fs.write)(descriptor, "ab"), fs.readFileSync(descriptor, "utf8"));
    await promisify(fs.close)(descriptor);
    return [...results, await promisify(fs.exists)(at("a"))];
  },
  async handle() {
    const handle = await fs.promises.open(at("h"), "w+");
    await handle.writeFile("one\n");
    const results = [await handle.writev([Buffer.from("two"), Buffer.from("\nthree")]), (await handle.stat()).size];
    results.push(await handle.read(Buffer.alloc(3), { position: 4 }));
    for await (const line of handle.readLines({ start: 0 })) results.push(line);
    await handle.close();
    return [results, handle.fd, await handle.stat().catch((error) => error.code)];
  },
  async streams() {
    const sink = fs.createWriteStream(at("s"));
    sink.write("αβ");
    sink.end("γδ");
    const logs = [await eventsOf(sink), sink.bytesWritten];
    const source = fs.createReadStream(at("s"), { start: 2, end: 5, highWaterMark: 3, encoding: "utf8" });
    source.on("data", (chunk) => logs.push(chunk));
    return [await eventsOf(source), logs, await eventsOf(fs.createReadStream(at("none")))];
  },
  async large() {
    await pipeline(Readable.from(Array(5).fill("x".repeat(30000))), fs.createWriteStream(at("s"), { flags: "a" }));
    return fs.createReadStream(at("s")).map((chunk) => chunk.length).toArray();
  },
  async fromStream() {
    await fs.promises.writeFile(at("p"), Readable.from(["a", "b"]));
    const source = fs.createReadStream(null, { fd: fs.openSync(at("p")) });
    return [await text(source), source.closed || (await once(source, "close")).length === 0];
  },
  aborted: () => fs.promises.readFile(at("a"), { signal: AbortSignal.abort() }),
  async copies() {
    fs.mkdirSync(at("tree/deep"), { recursive: true });
    fs.copyFileSync(at("p"), at("p"));
    fs.copyFileSync(at("p"), at("tree/deep/p"));
    fs.symlinkSync("deep/p", at("tree/link"));
    fs.cpSync(at("tree"), at("copy"), { recursive: true, verbatimSymlinks: true });
    fs.chmodSync(at("copy/link"), 0o640);
    fs.truncateSync(at("copy/link"), 1);
    fs.utimesSync(at("copy/link"), 5, new Date(7000));
    fs.linkSync(at("copy/deep/p"), at("hard"));
    const { mode, mtimeMs, nlink } = fs.statSync(at("hard"));
    const exact = fs.statSync(at("hard"), { bigint: true });
    console.log(exact.isFile(), exact.size, exact.atimeNs, exact.mtimeMs, Object.keys(exact).join());
    const names = [];
    for await (const entry of await fs.promises.opendir(at("copy"))) names.push(entry.name);
    return [fs.readlinkSync(at("copy/link")), read("hard"), mode & 0o777, mtimeMs, nlink, names.sort()];
  },
});
