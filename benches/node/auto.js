// The timed part of a workload, as one function that is given to `lateral.auto`.

"use strict";

const { createHash } = require("node:crypto");
const { readFileSync } = require("node:fs");
const { name, options, report, time, timeLateral } = require("./contender");

const RESULTS = { mandelbrot: "counts", matmul: "C", path_tracer: "image" };

function hotFunction() {
  const text = readFileSync(require.resolve(`../workloads/${name}.js`), "utf8");
  const [setUp, hot] = text.split(/const start = performance\.now\(\);|\/\/ The clock stops/);
  const body = `${setUp} return function ${name}() { ${hot} return ${RESULTS[name]}; };`;
  return new Function("process", body)({ argv: ["node", name, options.size] });
}

report(async () => {
  const hot = hotFunction();
  const fast = require("../../node").auto(hot, { device: options.device });
  const { result, ...timed } = await (options.device === "v8"
    ? time(hot)
    : timeLateral(fast, fast));
  const numbers = Array.isArray(result) ? Float64Array.from(result.flat()) : result;
  return { ...timed, digest: createHash("sha256").update(numbers).digest("hex") };
});
