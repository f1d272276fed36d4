// CommonJS: the cache, cycles, JSON, packages and failures.
const first = require("./parts/first.cjs");
console.log(first, first === require("./parts/../parts/first.cjs"), require.main === module);
console.log(require("./parts/data"), require("./parts/package"));
console.log(require("fs").readFileSync(require.resolve("./parts/data.json"), "utf8").trim());
console.log(require("./parts/counter.mjs").count, require("node:process") === process);

for (const specifier of ["./parts/absent", "./parts/throws.cjs", "./parts/throws.cjs"]) {
  try {
    require(specifier);
  } catch (error) {
    console.log(error.code ?? error.message);
  }
}
