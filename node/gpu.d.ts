// The names are those that gpu.js exports, so that a program's imports need no change.

import type { Device } from "./index";

type UpTo3D<Cell> = Cell[] | Cell[][] | Cell[][][];
type Vector = [number, number] | [number, number, number] | [number, number, number, number];
type Dictionary<Value> = { [name: string]: Value };
/** In a page, what has to be fetched is a promise. */
type Fetched<InPage, Value> = InPage extends true ? Promise<Value> : Value;
type AnyFunction = (...args: any[]) => any;

/** `cpu` and `dev` run in V8. With any other mode, each call runs wherever it is fastest. */
export type GPUMode = "gpu" | "cpu" | "dev" | "async";
export type GPUInternalMode = "webgl" | "webgl2" | "headlessgl" | "webgpu" | "webasm";
export type Precision = "single" | "unsigned";
export type Tactic = "speed" | "balanced" | "precision";

// Values

export interface IKernelXYZ {
  x: number;
  y: number;
  z: number;
}

/** One to three sizes, x first. */
export type Size = ArrayLike<number> | { x: number; y?: number; z?: number };
export type OutputDimensions = [number] | [number, number] | [number, number, number] | Int32Array;
export type TextureDimensions = [number, number];

/** A cell of a graphical kernel's texture. Each channel is from 0 to 1. */
export type Pixel = Record<"r" | "g" | "b" | "a", number>;

export type TextureArrayOutput =
  Float32Array | UpTo3D<number> | UpTo3D<Float32Array> | UpTo3D<Vector>;
/** What a call gives. Which of these it is depends on the kernel's settings. */
export type KernelOutput = TextureArrayOutput | Texture | number | void;
/** What a kernel is called with. */
export type KernelVariable =
  KernelOutput | Input | boolean | ArrayLike<number> | ArrayLike<number>[];
/** What a kernel's function sees. */
export type ThreadKernelVariable = TextureArrayOutput | number | boolean | Pixel | Pixel[][];
export type ThreadFunctionResult = number | boolean | number[] | number[][] | Pixel;

export interface IConstants extends Dictionary<KernelVariable> {}
export interface IConstantsThis extends Dictionary<ThreadKernelVariable> {}

export class Input {
  constructor(value: ArrayLike<number>, size: Size);
  value: ArrayLike<number>;
  size: number[];
  toArray(): TextureArrayOutput;
}

export function input(value: ArrayLike<number>, size: Size): Input;

export class Texture {
  private constructor();
  readonly output: number[];
  toArray(): TextureArrayOutput;
  clone(): Texture;
  clear(): void;
  delete(): void;
}

// Declared types, which have no effect

export type GPUTextureType = "NumberTexture" | `ArrayTexture(${1 | 2 | 3 | 4})`;
export type GPUVariableType =
  | ("Number" | "Float" | "Integer" | "Boolean" | "Array")
  | `Array${"" | "1D" | "2D" | "3D"}(${2 | 3 | 4})`
  | `HTML${"Canvas" | "Image" | "ImageArray"}`
  | GPUTextureType;

export interface ITypesList extends Dictionary<GPUVariableType> {}
export type IGPUArgumentTypes = ITypesList;
export type IKernelValueTypes = ITypesList;

// Functions

export interface IKernelFunctionThis<Constants = any> {
  thread: IKernelXYZ;
  output: IKernelXYZ;
  constants: Constants;
  color(red: number, green?: number, blue?: number, alpha?: number): void;
  color(pixel: ArrayLike<number> | Pixel): void;
}

export type KernelFunction<Args extends any[] = any[], Constants = any> = (
  this: IKernelFunctionThis<Constants>,
  ...args: Args
) => unknown;
export type ThreadFunction<Args extends any[] = any[], Constants = any> = KernelFunction<
  Args,
  Constants
>;

export interface IFunctionSettings {
  name?: string;
  argumentTypes?: Dictionary<string> | string[];
  returnType?: string;
  [ignored: string]: unknown;
}
export type IGPUFunctionSettings = IFunctionSettings;

export interface IGPUFunction extends IFunctionSettings {
  source: string | Function;
}
export interface IFunction extends IGPUFunction {
  settings?: IFunctionSettings;
}
/** Its source is JavaScript. */
export interface INativeFunction extends IGPUFunction {
  name: string;
  source: string;
}
export type IGPUNativeFunction = INativeFunction;
export type GPUFunction<Args extends any[] = any[], Constants = any> =
  ThreadFunction<Args, Constants> | IGPUFunction | string;

type Added = GPUFunction | Function;

export interface ISubKernelObject extends Dictionary<AnyFunction | string> {}
export type ISubKernelArray = ArrayLike<AnyFunction | string>;
export interface ISubKernelsResults extends Dictionary<KernelOutput> {}
export interface IMappedKernelResult extends Dictionary<KernelVariable> {
  result: KernelVariable;
}

// Kernels

interface Settings {
  output: Size;
  constants: object;
  pipeline: boolean;
  immutable: boolean;
  graphical: boolean;
  asyncMode: boolean;
  /** Makes `Math.random` repeat, on every device. Setting it starts the numbers again. */
  randomSeed: number | null;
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
  poolSize: number;
  precision: Precision;
  returnType: string;
  strictIntegers: boolean;
  tactic: Tactic;
  useLegacyEncoder: boolean;
  warnVarUsage: boolean;
}

export interface IKernelSettings extends Partial<Settings> {}
export interface IGPUKernelSettings extends IKernelSettings {}

type Setters = {
  [Name in Exclude<keyof Settings, "constants"> as `set${Capitalize<Name>}`]: <This>(
    this: This,
    value: Settings[Name],
  ) => This;
};

/** What `toJSON` gives, and `createKernel` takes. It holds code. */
export interface IKernelJSON {
  format: string;
  source: string;
  settings: IKernelSettings;
}

/** A kernel's settings and methods. It is only a type. */
export interface Kernel<InPage = false> extends Setters, IKernelSettings {
  output: number[];
  readonly built: boolean;
  setConstants<Constants extends object>(constants: Constants): this;
  addFunction(fn: Added, settings?: IFunctionSettings): this;
  /** Checks the settings and the code, and runs nothing. */
  build(...args: any[]): void;
  /** Four bytes a pixel. The row with the highest y comes first, unless `flip` is set. */
  getPixels(flip?: boolean): Fetched<InPage, Uint8ClampedArray>;
  /** The text of a function that takes `{ constants }`, and gives a kernel in plain JavaScript. */
  toString(...args: any[]): string;
  toJSON(): IKernelJSON;
  destroy(): void;
}

export interface IKernelRunShortcutBase<Result = any, InPage = false> extends Kernel<InPage> {
  /** Gives a `KernelOutput`, or a promise of one with `asyncMode`. */
  (...args: any[]): Fetched<InPage, Result>;
  /** Runs on another thread, and leaves the event loop free. */
  exec(...args: any[]): Promise<Result>;
}
export interface IKernelRunShortcut<Result = any, InPage = false> extends IKernelRunShortcutBase<
  Result,
  InPage
> {}
export interface IKernelMapRunShortcut<
  Functions = ISubKernelObject,
  InPage = false,
> extends IKernelRunShortcutBase<Record<"result" | keyof Functions, any>, InPage> {}

export interface IKernelFeatures {
  isFloatRead: boolean;
  isIntegerDivisionAccurate: boolean;
  isTextureFloat: boolean;
  kernelMap: boolean;
  channelCount: number;
  maxTextureSize: number;
}

// Pipelines

/** Stands for a value while a pipeline's function runs. It can only be passed on or returned. */
export type IPipelineHandle = any;
export type PipelineFunction = (this: { constants: any }, ...args: IPipelineHandle[]) => unknown;
export type PipelineResult = KernelOutput | KernelOutput[] | Dictionary<KernelOutput>;

export interface IPipelineSettings {
  constants?: object;
  /** Has no effect. */
  threads?: boolean;
}

export interface IPipelineRunShortcut {
  /** Gives a promise of a `PipelineResult`. */
  (...args: any[]): Promise<any>;
  readonly executorKind: string;
  /** The pipeline's function runs again at the next call. */
  setConstants(constants: object): this;
  destroy(): Promise<void>;
}

// The module

export interface IGPUSettings {
  mode?: GPUMode | GPUInternalMode;
  /** Forces the choice, as in `lateral-js`. */
  device?: Device;
  canvas?: any;
  context?: any;
  functions?: Added[];
  /** In JavaScript. */
  nativeFunctions?: Added[];
}

export class GPU<InPage = false> {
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
  static isWebGPUAvailable(): Promise<boolean>;

  constructor(settings?: IGPUSettings);
  mode: IGPUSettings["mode"];
  canvas: any;
  context: any;
  functions: Added[];
  nativeFunctions: Added[];
  readonly Kernel: { features: IKernelFeatures };

  createKernel<Args extends any[], Constants = any>(
    kernel: KernelFunction<Args, Constants> | string | IKernelJSON,
    settings?: IGPUKernelSettings,
  ): IKernelRunShortcut<any, InPage>;
  createKernel<Fn extends AnyFunction>(
    kernel: Fn,
    settings?: IGPUKernelSettings,
  ): IKernelRunShortcut<any, InPage>;
  createKernelMap<Args extends any[], Constants = any>(
    functions: ISubKernelObject | ISubKernelArray,
    kernel: KernelFunction<Args, Constants> | string,
    settings?: IGPUKernelSettings,
  ): IKernelMapRunShortcut<ISubKernelObject, InPage>;
  createKernelMap<Fn extends AnyFunction>(
    functions: ISubKernelObject | ISubKernelArray,
    kernel: Fn,
    settings?: IGPUKernelSettings,
  ): IKernelMapRunShortcut<ISubKernelObject, InPage>;
  combineKernels(...kernelsAndCombiner: Function[]): AnyFunction;
  /** `fn` runs once. The kernels that it calls run on each call, and their results stay on the device. */
  createPipeline(fn: PipelineFunction, settings?: IPipelineSettings): IPipelineRunShortcut;
  addFunction<Args extends any[] = any[], Constants = any>(
    fn: ThreadFunction<Args, Constants> | string,
    settings?: IFunctionSettings,
  ): this;
  addFunction(fn: Function, settings?: IFunctionSettings): this;
  addNativeFunction(name: string, source: string, settings?: IFunctionSettings): this;
  setFunctions(functions: Added[]): this;
  setNativeFunctions(functions: Added[]): this;
  injectNative(declarations: string): this;
  destroy(): Promise<void>;
}

export function alias<F extends Function>(name: string, fn: F): F;

export const utils: {
  /** The name of the variable in `() => variable`, as it is after minifying. */
  getMinifySafeName(arrow: () => unknown): string;
};

export {};
