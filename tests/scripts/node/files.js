const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

const folder = fs.realpathSync(fs.mkdtempSync(path.join(require("node:os").tmpdir(), "files-")));
const at = (name) => path.join(folder, name);
const tell = (error) => console.log(require("node:util").inspect([error.message, { ...error }], { breakLength: Infinity }).replaceAll(folder, "~"));

async function main() {
  fs.writeFileSync(at("a.txt"), "héllo\n");
  fs.appendFileSync(at("a.txt"), "0a41", "hex");
  console.log(fs.readFileSync(at("a.txt")), fs.readFileSync(pathToFileURL(at("a.txt")), { encoding: "latin1" }));

  const samples = Float64Array.from({ length: 20000 }, (_, i) => i / 4);
  fs.writeFileSync(at("samples"), samples.subarray(1));
  const read = fs.readFileSync(at("samples"));
  const doubles = new Float64Array(read.buffer, read.byteOffset, read.length / 8);
  for (let i = 0; i < doubles.length; i++) doubles[i] *= 2;
  console.log(doubles.reduce((a, b) => a + b), fs.statSync(at("samples")).size);

  console.log(fs.mkdirSync(at("b/c/d"), { recursive: true }) === at("b"), fs.mkdirSync(at("b"), { recursive: true }));
  fs.renameSync(at("samples"), at("b/c/moved"));
  console.log(fs.readdirSync(folder), fs.readdirSync(at("b/c"), { withFileTypes: true }).map((it) => [it.name, it.isFile()]));
  console.log(fs.existsSync(at("b")), fs.existsSync(at("x")), fs.existsSync(), fs.statSync(at("x"), { throwIfNoEntry: false }));

  for (const action of [
    () => fs.readFileSync(at("missing")),
    () => fs.readFileSync(at("b")),
    () => fs.readFileSync(at("a.txt/below")),
    () => fs.readFileSync(undefined),
    () => fs.readFileSync("a\0b"),
    () => fs.readFileSync(at("a.txt"), "utf9"),
    () => fs.writeFileSync(at("b"), ""),
    () => fs.writeFileSync(at("a.txt"), "", { flag: "wx" }),
    () => fs.writeFileSync(at("n"), 5),
    () => fs.mkdirSync(at("b")),
    () => fs.rmdirSync(at("b")),
    () => fs.readdirSync(at("a.txt")),
    () => fs.renameSync(at("x"), at("y")),
    () => fs.statSync(at("x")),
    () => fs.unlinkSync(at("x")),
    () => fs.accessSync(at("x")),
  ]) {
    try {
      action();
      console.log("no error");
    } catch (error) {
      tell(error);
    }
  }

  const promises = require("node:fs/promises");
  const written = promises.writeFile(at("p"), "promised");
  Promise.resolve().then(() => console.log("a job comes first"));
  console.log(await written, await promises.readFile(at("p"), "utf8"), promises === fs.promises);
  await promises.readFile(at("missing")).catch(tell);
  await promises.readFile(null).catch((error) => console.log(error.code));
  console.log(await new Promise((resolve) => fs.readFile(at("p"), "hex", (...values) => resolve(values))));
  await new Promise((resolve) => fs.stat(at("x"), resolve)).then(tell);

  fs.writeSync(1, "text, ");
  fs.writeFileSync(1, Buffer.from("bytes, "));
  process.stdout.write(new TextEncoder().encode("é, "));
  process.stdout.write("6865780a", "hex");
}

main().finally(() => {
  fs.rmSync(folder, { recursive: true });
  fs.rmSync(folder, { force: true });
  console.log(fs.existsSync(folder));
});
