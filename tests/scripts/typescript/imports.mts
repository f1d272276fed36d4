import type { Unit } from "./nowhere.ts";
import Figure, { type Shape, Kind, of, unit,
  async } from "./shapes.ts";
import counter from "./counter.cts";
export type * from "./nowhere.ts";

const shape: Shape = await Promise.resolve(of(2));
console.log(shape, Kind, unit as Unit, async, Figure, counter, Object.keys(await import("./shapes.ts")));
