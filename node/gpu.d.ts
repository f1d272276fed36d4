import type { Device } from "./index";

/** One to three sizes, x first. */
export type Size = ArrayLike<number> | { x: number; y?: number; z?: number };

export type KernelOutput = Float32Array | Float32Array[] | Float32Array[][] | Float32Array[][][];

export interface IKernelFunctionThis<Constants = any> {
  thread: { x: number; y: number; z: number };
  output: { x: number; y: number; z: number };
  constants: Constants;
  color(red: number, green: number, blue: number, alpha?: number): void;
}

export type KernelFunction<Args extends any[] = any[], Constants = any> = (
  this: IKernelFunctionThis<Constants>,
  ...args: Args
) => unknown;

type Code = ((...args: any[]) => unknown) | KernelFunction | string;
type Added = Code | { name?: string; source: Code };

export interface IGPUSettings {
  /** `cpu` and `dev` run in V8. With any other, each call runs wherever it is fastest. */
  mode?: "gpu" | "cpu" | "dev" | "async" | "webgl" | "webgl2" | "headlessgl" | "webgpu" | "webasm";
  /** Forces the choice, as in `lateral-js`. */
  device?: Device;
  canvas?: any;
  context?: any;
  functions?: Added[];
  /** In JavaScript. */
  nativeFunctions?: Added[];
}

interface Settings {
  output: Size;
  constants: object;
  pipeline: boolean;
  immutable: boolean;
  graphical: boolean;
  asyncMode: boolean;
  device: Device;
  canvas: any;
  context: any;
  functions: Added[];
  nativeFunctions: Added[];
  injectedNative: string;
  // The rest have no effect.
  argumentTypes: object;
  constantTypes: object;
  debug: boolean;
  dynamicArguments: boolean;
  dynamicOutput: boolean;
  fixIntegerDivisionAccuracy: boolean;
  loopMaxIterations: number;
  optimizeFloatMemory: boolean;
  precision: "single" | "unsigned";
  returnType: string;
  strictIntegers: boolean;
  tactic: "speed" | "balanced" | "precision";
  useLegacyEncoder: boolean;
  warnVarUsage: boolean;
}

export type IGPUKernelSettings = Partial<Settings>;

type Setters = {
  [Name in keyof Settings as `set${Capitalize<Name>}`]: <This>(
    this: This,
    value: Settings[Name],
  ) => This;
};

export interface IKernelRunShortcut<Result = any> extends Setters, IGPUKernelSettings {
  /** Gives a `KernelOutput`, a `Texture` for a pipeline, or a promise of one with `asyncMode`. */
  (...args: any[]): Result;
  output: number[];
  /** Runs on another thread, and leaves the event loop free. */
  exec(...args: any[]): Promise<Result>;
  addFunction(fn: Added, settings?: object): this;
  /** Four bytes a pixel. The row with the highest y comes first, unless `flip` is set. */
  getPixels(flip?: boolean): Uint8ClampedArray;
  destroy(): void;
}

export class GPU {
  static isGPUSupported: boolean;
  static isKernelMapSupported: boolean;
  static isSinglePrecisionSupported: boolean;
  static isCanvasSupported: boolean;
  static isOffscreenCanvasSupported: boolean;
  static isGPUHTMLImageArraySupported: boolean;
  static isHeadlessGLSupported: boolean;
  static isWebGLSupported: boolean;
  static isWebGL2Supported: boolean;
  static isWebGPUSupported: boolean;
  static isWebAssemblySupported: boolean;

  constructor(settings?: IGPUSettings);
  mode: IGPUSettings["mode"];
  createKernel<Args extends any[], Constants = any>(
    kernel: KernelFunction<Args, Constants> | string,
    settings?: IGPUKernelSettings,
  ): IKernelRunShortcut;
  createKernelMap<Args extends any[], Constants = any>(
    functions: Record<string, Code> | Code[],
    kernel: KernelFunction<Args, Constants> | string,
    settings?: IGPUKernelSettings,
  ): IKernelRunShortcut<Record<string, any>>;
  combineKernels(...kernelsAndCombiner: Function[]): (...args: any[]) => any;
  addFunction(fn: Code, settings?: { name?: string; [ignored: string]: unknown }): this;
  addNativeFunction(name: string, source: string, settings?: object): this;
  setFunctions(functions: Added[]): this;
  setNativeFunctions(functions: Added[]): this;
  injectNative(declarations: string): this;
  destroy(): Promise<void>;
}

export class Input {
  constructor(value: ArrayLike<number>, size: Size);
  value: ArrayLike<number>;
  size: number[];
  toArray(): KernelOutput;
}

export function input(value: ArrayLike<number>, size: Size): Input;

export class Texture {
  private constructor();
  readonly output: number[];
  toArray(): KernelOutput;
  clone(): Texture;
  clear(): void;
  delete(): void;
}

export function alias<F extends Function>(name: string, fn: F): F;

export {};
