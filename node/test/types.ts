// `tsc` checks this file, and nothing runs it.

import { filter, promises } from "..";
import { type Cluster, range } from "../cluster";

const mixed: (string | number)[] = ["a", 1];
const isText = (item: unknown): item is string => typeof item === "string";

export const texts: string[] = filter(mixed, isText);
export const later: Promise<string[]> = promises.filter(mixed, isText);
export const typed: Float64Array = filter(new Float64Array(1), (x) => x > 0);
// @ts-expect-error A plain predicate narrows nothing.
export const all: string[] = filter(mixed, (item) => item !== 1);

declare const cluster: Cluster;
declare const lines: AsyncIterable<string>;
export const labels: Promise<string[]> = cluster.map(range(9), (x) => x.toFixed());
export const halves: Promise<Float32Array> = cluster.map(new Float32Array(1), (x) => x / 2);
export const lengths: AsyncIterable<number> = cluster.stream.map(lines, (line) => line.length);
// @ts-expect-error Workers never use V8.
cluster.sum(range(9), { device: "v8" });
