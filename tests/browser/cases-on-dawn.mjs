// Runs the cases in the WebAssembly engine, on the machine's GPU. Its arguments are a tier, and a
// pattern for their names. See `dawn.mjs` for what it needs.

import { runOnDawn } from "./dawn.mjs";
import { cases, check } from "./engine/cases.mjs";

const [tier = "auto", only = ""] = process.argv.slice(2);
const chosen = cases.filter(({ name }) => new RegExp(only).test(name));
let [right, split] = [0, 0];
for (const it of chosen) {
  const outcome = await runOnDawn(it.text, { device: "gpu", tier, explains: true });
  try {
    split += Number(check(it, "gpu", outcome));
    right += 1;
  } catch (error) {
    console.error(it.name, error.message);
  }
}
console.log(
  `${right} of ${chosen.length} are right, and ${split} of those had to split on the GPU`,
);
// Dawn keeps the event loop alive.
process.exit(right === chosen.length ? 0 : 1);
