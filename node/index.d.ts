export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float32Array
  | Float64Array
  | BigInt64Array
  | BigUint64Array;

export type Device = "auto" | "gpu" | "cpu" | "v8";

export interface Options {
  /** Forces the choice. An error with the code `ERR_LATERAL_DEVICE` says that it cannot be met. */
  device?: Device;
  /** Other values for the function's outer variables, or for an arrow's `this`. */
  scope?: Record<string, unknown>;
  /** Ends a call that takes more milliseconds, with the code `ERR_LATERAL_TIMEOUT`. */
  timeout?: number;
  /** Ends a promise form with the signal's reason. */
  signal?: AbortSignal;
}

/** What device arrays have in common, in node and in a page. */
export interface OnDevice<A extends TypedArray = TypedArray> {
  readonly length: number;
  download(): A | Promise<A>;
  dispose(): void;
}

/** A typed array that passes from one call to the next without being copied. */
export class DeviceArray<A extends TypedArray = TypedArray> {
  private constructor();
  readonly length: number;
  /** A copy of the numbers. */
  download(): A;
  /** Frees the memory now, and not when the array is collected. */
  dispose(): void;
}

export function upload<A extends TypedArray>(values: A): DeviceArray<A>;
export function upload(values: readonly number[]): DeviceArray<Float64Array>;

export type List = readonly unknown[] | TypedArray | OnDevice;
/** What a function sees in place of a value. */
type Seen<T> = T extends OnDevice<infer A> ? A : T;
type Item<L extends List> = Seen<L> extends ArrayLike<infer T> ? T : never;
type Callback<L extends List, R> = (item: Item<L>, index: number, list: Seen<L>) => R;
type Reducer<L extends List, R> = (total: R, item: Item<L>, index: number, list: Seen<L>) => R;
type Mapped<L extends List, R> = L extends readonly unknown[] ? R[] : L;
type Passed<P> = { [K in keyof P]: P[K] extends TypedArray ? P[K] | OnDevice<P[K]> : P[K] };
type Result<IsAsync, T> = IsAsync extends true ? Promise<Awaited<T>> : T;

interface Fold<IsAsync> {
  (list: List, options?: Options): Result<IsAsync, number>;
  <L extends List>(list: L, fn: Callback<L, number>, options?: Options): Result<IsAsync, number>;
}

interface Forms<IsAsync> {
  map<L extends List, R>(
    list: L,
    fn: Callback<L, R>,
    options?: Options,
  ): Result<IsAsync, Mapped<L, R>>;
  filter<T, S extends T>(
    list: readonly T[],
    fn: (item: T, index: number, list: readonly T[]) => item is S,
    options?: Options,
  ): Result<IsAsync, S[]>;
  filter<L extends List>(
    list: L,
    fn: Callback<L, unknown>,
    options?: Options,
  ): Result<IsAsync, Mapped<L, Item<L>>>;
  reduce<L extends List, R = Item<L>>(
    list: L,
    fn: Reducer<L, R>,
    initial?: R,
    options?: Options,
  ): Result<IsAsync, R>;
  mapReduce<L extends List, M, R = M>(
    list: L,
    mapper: Callback<L, M>,
    reducer: Reducer<M[], R>,
    initial?: R,
    options?: Options,
  ): Result<IsAsync, R>;
  sum: Fold<IsAsync>;
  avg: Fold<IsAsync>;
  min: Fold<IsAsync>;
  max: Fold<IsAsync>;
  /** A function that does what `fn` does, with its independent loops split. */
  auto<This, P extends unknown[], R>(
    fn: (this: This, ...args: P) => R,
    options?: Options,
  ): (this: This, ...args: Passed<P>) => Result<IsAsync, R>;
}

export const map: Forms<false>["map"];
export const filter: Forms<false>["filter"];
export const reduce: Forms<false>["reduce"];
export const mapReduce: Forms<false>["mapReduce"];
export const sum: Fold<false>;
export const avg: Fold<false>;
export const min: Fold<false>;
export const max: Fold<false>;
export const auto: Forms<false>["auto"];

/** The same functions, which let the event loop keep turning. */
export const promises: Forms<true>;

/** Iterations, by where they ran. */
export interface Iterations {
  serial: number;
  cpu: number;
  gpu: number;
}

export interface Loop {
  /** The function that it is in, and its line in that function's text. */
  name: string;
  line: number;
  tier: string;
  iterations: Iterations;
  /** Why some of it was not split, or was kept off the GPU. */
  reason: string | null;
}

export interface Explanation {
  /** `null` if the function has not been called, and nothing keeps it in V8. */
  device: "gpu" | "cpu" | "v8" | null;
  reason: string;
  iterations: Iterations;
  loops: Loop[];
  toString(): string;
}

/** Where a callback, a function from `auto` or a gpu.js kernel last ran, and why. */
export function explain(fn: Function, options?: Options): Explanation;

export interface Stats {
  calls: { v8: number; cpu: number; gpu: number };
  iterations: Iterations;
  /** Copied from V8 to Lateral, and back. */
  bytesIn: number;
  bytesOut: number;
  /** The GPU that is open, and the most memory that it has held. */
  adapter: string | null;
  gpuBytes: number;
}

/** Totals for this thread. */
export function stats(): Stats;

/** A description of each GPU. */
export function devices(): string[];

export {};
