// `lateral-js/gpu` in a page, where whatever waits for the engine gives a promise.

import type { IKernelRunShortcut as Shortcut, TextureArrayOutput } from "../gpu.js";
import { GPU as SharedGPU } from "../gpu.js";

export * from "../gpu.js";

export class GPU extends SharedGPU<true> {}
export interface IKernelRunShortcut<Result = any> extends Shortcut<Result, true> {}

export class Texture {
  private constructor();
  readonly output: number[];
  toArray(): Promise<TextureArrayOutput>;
  clone(): Texture;
  clear(): void;
  delete(): void;
}
