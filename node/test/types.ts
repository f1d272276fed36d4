// `tsc` checks this file, and nothing runs it.

import { filter, promises } from "..";

const mixed: (string | number)[] = ["a", 1];
const isText = (item: unknown): item is string => typeof item === "string";

export const texts: string[] = filter(mixed, isText);
export const later: Promise<string[]> = promises.filter(mixed, isText);
export const typed: Float64Array = filter(new Float64Array(1), (x) => x > 0);
// @ts-expect-error A plain predicate narrows nothing.
export const all: string[] = filter(mixed, (item) => item !== 1);
