// The same source runs in node and, with the plugin, in a page.

import { explain, promises } from "lateral-js";
import { GPU } from "lateral-js/gpu";
import { Shapes, Tally, fib, offset as shift, scaleBy } from "./helpers.mjs";
import * as helpers from "./helpers.mjs";

const xs = Array.from({ length: 200 }, (_, i) => i);

class Model {
  weights = [1, 2, 3];

  score() {
    return promises.sum(xs, (x) => this.weights[x % 3] * x);
  }
}

const cases = {
  async closure() {
    const k = xs.length / 8;
    const f = (x) => fib(x % 12) * k + Math.sin(x);
    return { value: await promises.map(xs, f), device: explain(f).device };
  },
  otherModules() {
    helpers.setGain(5);
    return promises.map(xs, (x) => shift(x) + helpers.offset(x + 1) + helpers.gain);
  },
  closuresOfOneText() {
    const [double, triple] = [scaleBy(2), scaleBy(3)];
    return promises.map(xs, (x) => [double, triple].map((f) => f(x) + x).join());
  },
  scopeOverRenamedVariables() {
    const [low, high] = [xs[1], xs[2]];
    // A minifier gives the variables such names as these.
    const others = Object.fromEntries([..."etnrioa"].map((name) => [name, -1]));
    return promises.sum(xs, (x) => low + x * high, { scope: { ...others, high: 10 } });
  },
  arrowWithThis: () => new Model().score(),
  async assignments() {
    let count = 0;
    const note = (x) => (count += x) > 0;
    await Promise.all([promises.filter(xs, note), promises.filter(xs, note)]);
    return count;
  },
  async privateFields() {
    const tally = new Tally();
    await promises.map(xs, (x) => tally.add(x));
    return [tally.calls, tally.add(0)];
  },
  classInAField: () => promises.sum(xs, Shapes.Square.perimeter),
  variableThatIsNotYetThere() {
    const result = promises.max(xs, (x) => (x < 0 ? later : x));
    const later = xs[1];
    return result;
  },
  callsOfNewFunctionsKeepTheirEffects() {
    const log = [];
    void {
      add() {
        log.push("method");
      },
    }.add();
    // prettier-ignore
    void function () { log.push("function"); }();
    return log;
  },
  async kernel() {
    const kernel = new GPU().createKernel(
      function (a) {
        return shift(a[this.thread.x]);
      },
      { output: [xs.length] },
    );
    return [...(await kernel(xs))];
  },
};

export async function runAll() {
  const results = {};
  for (const [name, run] of Object.entries(cases)) results[name] = await run();
  return results;
}
