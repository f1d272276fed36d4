import { promises } from "lateral-js";

enum Weight {
  Heavy = 10,
}

export function weigh(extra: number): Promise<number[]> {
  return promises.map([1, 2], (x: number): number => x * Weight.Heavy + extra);
}
