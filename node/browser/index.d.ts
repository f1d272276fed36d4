// `lateral-js` in a page, where whatever waits for the engine gives a promise.

import type { OnDevice, TypedArray } from "../index.js";
import { explain, promises, stats } from "../index.js";

export type {
  Device,
  Explanation,
  Iterations,
  List,
  Loop,
  OnDevice,
  Options,
  Stats,
  TypedArray,
} from "../index.js";
export { explain, promises, stats };

/** A typed array that passes from one call to the next without being copied. */
export class DeviceArray<A extends TypedArray = TypedArray> implements OnDevice<A> {
  private constructor();
  readonly length: number;
  /** A copy of the numbers. */
  download(): Promise<A>;
  /** Frees the memory now, and not when the array is collected. */
  dispose(): void;
}

export function upload<A extends TypedArray>(values: A): DeviceArray<A>;
export function upload(values: readonly number[]): DeviceArray<Float64Array>;

/** The same as `promises.auto`. */
export const auto: typeof promises.auto;

/** A description of the browser's WebGPU adapter, if it has one. */
export function devices(): Promise<string[]>;

declare const lateral: {
  promises: typeof promises;
  auto: typeof auto;
  upload: typeof upload;
  DeviceArray: typeof DeviceArray;
  explain: typeof explain;
  stats: typeof stats;
  devices: typeof devices;
};
export default lateral;
