// The options of `fs`, and its rarer errors.
const fs = require("fs");
const os = require("os");
const util = require("util");

const root = fs.realpathSync(fs.mkdtempSync(os.tmpdir() + "/lateral-"));
const at = (name) => `${root}/${name}`;
util.inspect.defaultOptions.breakLength = Infinity;
const show = (...values) => console.log(util.format(...values).replaceAll(root, "ROOT"));
function attempt(...actions) {
  for (const action of actions) {
    try {
      show(action());
    } catch (error) {
      show(`${error}`, error.code, error.errno, error.syscall, error.path);
    }
  }
}
const modeAt = (name) => (fs.statSync(at(name)).mode & 0o700).toString(8);

fs.writeFileSync(at("a"), "abcdef");
attempt(
  () => fs.readFileSync(at("made"), { flag: "a+", encoding: "utf8" }).length,
  () => fs.existsSync(at("made")),
  () => fs.readFileSync(at("a"), { flag: "wx" }),
  () => fs.readFileSync(at("a"), { flag: "a" }),
  () => fs.readFileSync(at("a"), { flag: "q" }),
  () => fs.readFileSync(at("a"), "buffer"),
  () => fs.readFileSync(at("a"), 5),
  () => fs.readFileSync(Buffer.from(at("a")), "hex"),
  () => fs.writeFileSync(at("a"), "XY", { flag: "r+", flush: true }),
  () => fs.writeFileSync(at("a"), "!", { flag: fs.constants.O_WRONLY | fs.constants.O_APPEND }),
  () => fs.readFileSync(at("a"), "utf8"),
  () => fs.writeFileSync(at("a"), "XY", { flag: "r" }),
  () => fs.writeFileSync(at("none"), "XY", { flag: "r+" }),
  () => fs.readFileSync(at("a"), { flag: "w+" }),
  () => (fs.writeFileSync(at("tool"), "", { mode: 0o500 }), modeAt("tool")),
  () => (fs.appendFileSync(at("log"), "", { mode: "400" }), modeAt("log")),
  () => (fs.mkdirSync(at("closed"), 0o500), modeAt("closed")),
  () => fs.mkdirSync(at("bad"), "9"),
  () => fs.accessSync(at("tool"), fs.constants.X_OK),
  () => fs.accessSync(at("log"), fs.X_OK),
  () => fs.mkdirSync(at("tree/b/deep"), { recursive: true }),
  () => fs.mkdirSync(at("tree/c/"), { recursive: true }),
  () => fs.mkdirSync(at("tree/c"), { recursive: true }),
  () => fs.mkdirSync(at("a/x/y"), { recursive: true }),
  () => fs.mkdirSync(at("a"), { recursive: true }),
  () => fs.mkdirSync(at("x"), { recursive: 1 }),
  () => fs.mkdtempSync(at("none/x")).length,
  () => fs.mkdtempSync(at("x"), "buffer").length - root.length,
  () => fs.realpathSync(at("none/x")),
  () => fs.realpathSync(at("none/../a")),
  () => fs.realpathSync.native(at("none/x")),
  () => fs.realpathSync(at("a"), "buffer").toString(),
  () => fs.rmSync(at("tree")),
  () => fs.rmSync(at("none")),
  () => fs.readFileSync(at("x".repeat(300))).length,
);

for (const name of ["é", "b/1", "b/deep/2", "c/3"]) fs.writeFileSync(at("tree/" + name), "12");
attempt(
  () => fs.readdirSync(at("tree"), "buffer"),
  () => fs.readdirSync(at("tree"), { encoding: "hex" }),
  () => fs.readdirSync(at("tree"), { recursive: true }).join(),
  () => fs.readdirSync(at("tree/c"), { withFileTypes: true }),
  () =>
    fs
      .readdirSync(at("tree"), { recursive: true, withFileTypes: true })
      .map((entry) => [entry.parentPath, entry.name, entry.isFile(), entry.isFIFO()].join())
      .join(" "),
  () => Object.keys(fs.statSync(at("tree/é"))).join(),
  () => [fs.statSync(at("tree/é")).nlink, fs.statSync(at("tree/é")).ctime instanceof Date],
  () => [fs.statSync("/dev/null").isCharacterDevice(), fs.statSync(root).isBlockDevice()],
  () => fs.writeSync(1, Buffer.from("abc\n"), { offset: 1 }),
  () => fs.writeSync(1, Buffer.from("abc\n"), 1, 9),
);

fs.access(at("a"), async (...values) => {
  show(values, (await fs.promises.readdir(at("tree"), { recursive: true })).join());
  await fs.promises.stat(at("none"), { throwIfNoEntry: false }).catch((error) => show(error.code));
  await fs.promises.realpath(at("none")).catch((error) => show(error.message));
  fs.rmSync(root, { recursive: true });
  show(fs.existsSync(root));
});
