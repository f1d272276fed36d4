import awaited from "./cycle.mjs";
import { count, increment } from "./counter.mjs";
import first, { early } from "./first.cjs";

export * from "./counter.mjs";
export * as counter from "./counter.mjs";
export { awaited as renamed };
export const late = 1;
export default function () {
  return "a hoisted function";
}

increment();
console.log(awaited, count, first.late, early, this, typeof require);
console.log(import.meta.url.endsWith("/parts/all.mjs"));
