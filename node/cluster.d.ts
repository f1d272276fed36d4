import type { Explanation, Options as LocalOptions, TypedArray } from "./index.js";

/** Evenly spaced numbers, which are never built as a list. */
export interface Range extends Iterable<number> {
  readonly start: number;
  readonly step: number;
  readonly length: number;
}

/** The numbers `start + i * step`, up to and not including `end`. */
export function range(end: number): Range;
export function range(start: number, end: number, step?: number): Range;

export interface Options extends LocalOptions {
  /** Where workers run their loops. They never use V8. */
  device?: "auto" | "cpu" | "gpu";
  /** Called after each chunk. An iterable has no `total`. */
  onProgress?: (progress: { done: number; total: number | undefined }) => void;
}

export interface ReduceOptions extends Options {
  /** Says that `f(f(a, b), c)` equals `f(a, f(b, c))`, so that workers may fold their own chunks. */
  associative?: boolean;
}

type List = readonly unknown[] | TypedArray;
export type Input = List | Range | AsyncIterable<unknown> | Iterable<unknown>;
type Item<I> = I extends AsyncIterable<infer T> ? T : I extends Iterable<infer T> ? T : never;
type Whole<I> = I extends List ? I : never;
type Callback<I, R> = (item: Item<I>, index: number, list: Whole<I>) => R;
type Mapped<I, R> = I extends TypedArray ? I : R[];

interface Fold {
  (input: Input, options?: Options): Promise<number>;
  <I extends Input>(input: I, fn: Callback<I, number>, options?: Options): Promise<number>;
}

export interface WorkerInfo {
  name: string;
  /** The version of its messages, which must be the same as the caller's. */
  format: string;
  cores: number;
  gpus: string[];
  isBusy: boolean;
  /** How many chunks it has run. */
  chunks: number;
  /** How many closures it has fetched from the server. */
  closures: number;
  /** The rate of its last chunk. */
  itemsPerSecond: number | null;
}

/** What one worker did of a call. */
export interface WorkerShare {
  name: string;
  items: number;
  chunks: number;
  ms: number;
}

export interface Cluster {
  map<I extends Input, R>(input: I, fn: Callback<I, R>, options?: Options): Promise<Mapped<I, R>>;
  filter<T, S extends T>(
    input: readonly T[] | AsyncIterable<T>,
    fn: (item: T, index: number) => item is S,
    options?: Options,
  ): Promise<S[]>;
  filter<I extends Input>(
    input: I,
    fn: Callback<I, unknown>,
    options?: Options,
  ): Promise<Mapped<I, Item<I>>>;
  reduce<I extends Input, R = Item<I>>(
    input: I,
    fn: (total: R, item: Item<I>, index: number, list: Whole<I>) => R,
    initial?: R,
    options?: ReduceOptions,
  ): Promise<R>;
  mapReduce<I extends Input, M, R = M>(
    input: I,
    mapper: Callback<I, M>,
    reducer: (total: R, value: M, index: number, values: M[]) => R,
    initial?: R,
    options?: ReduceOptions,
  ): Promise<R>;
  sum: Fold;
  avg: Fold;
  min: Fold;
  max: Fold;
  /** The same results, in order, as they come. Workers wait for a slow reader. */
  stream: {
    map<I extends Input, R>(input: I, fn: Callback<I, R>, options?: Options): AsyncGenerator<R>;
    filter<I extends Input>(
      input: I,
      fn: Callback<I, unknown>,
      options?: Options,
    ): AsyncGenerator<Item<I>>;
  };
  /** Where a callback last ran, and why. */
  explain(fn: Function): Explanation & { workers?: WorkerShare[] };
  workers(): Promise<WorkerInfo[]>;
  /** Ends the calls that are running, and lets the process exit. */
  close(): Promise<void>;
}

/** Connects to Valkey or Redis. The URL is `LATERAL_CLUSTER_URL` by default. */
export function connect(url?: string | URL): Promise<Cluster>;

export {};
