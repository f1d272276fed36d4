"use strict";

const assert = require("node:assert/strict");
const { join } = require("node:path");
const { test } = require("node:test");
const ts = require("typescript");

const PROGRAM = `
  import { GPU, Texture, input, utils } from "../gpu";
  import type {
    GPUFunction, GPUMode, GPUVariableType, IConstantsThis, IGPUKernelSettings, IGPUSettings,
    IKernelFunctionThis, IKernelMapRunShortcut, IKernelRunShortcut, IPipelineRunShortcut,
    ISubKernelObject, Kernel, KernelFunction, KernelOutput, KernelVariable, Pixel, ThreadFunction,
  } from "../gpu";

  interface Constants extends IConstantsThis { size: number; origin: [number, number] }
  function shift(this: IKernelFunctionThis<Constants>, a: number[][]): number {
    return a[this.thread.y][this.thread.x + this.constants.origin[0]];
  }
  const mode: GPUMode = "gpu";
  const gpu = new GPU({ mode } satisfies IGPUSettings);
  const types: Record<string, GPUVariableType> = { a: "Array2D(3)" };
  const settings: IGPUKernelSettings = { output: [4, 4], randomSeed: 1, argumentTypes: types };

  const byFunction: IKernelRunShortcut = gpu
    .createKernel<typeof shift>(shift, settings)
    .setConstants<Constants>({ size: 4, origin: [0, 0] })
    .setRandomSeed(2);
  const byArguments: Kernel = gpu.createKernel<[number[][]], Constants>(shift);
  const inline = gpu.createKernel(function (image: Pixel[][]) {
    this.color(image[this.thread.y][this.thread.x].r, 0, 0);
  });
  const argument: KernelVariable = input(new Float32Array(16), [4, 4]);
  const output: KernelOutput = byFunction(argument);
  const cells = (output as Texture).toArray() as number[][];

  const half: ThreadFunction<[number]> = (x) => x / 2;
  const parts: ISubKernelObject = { half };
  const added: GPUFunction<[number]>[] = [half, "function one() { return 1; }"];
  const root: KernelFunction = function () { return this.thread.x; };
  gpu.setFunctions(added).addFunction(function row() { return this.thread.y; });
  const map: IKernelMapRunShortcut<typeof parts> = gpu.createKernelMap(parts, root);
  gpu.createKernelMap<typeof shift>([half], shift).setPipeline(true)().result;
  const name: string = utils.getMinifySafeName(() => half);

  const pipeline: IPipelineRunShortcut = gpu.createPipeline(function (u) {
    for (let i = 0; i < this.constants.steps; i++) u = byFunction(u);
    return u;
  });
  pipeline(cells).then(() => gpu.createKernel(byFunction.toJSON()));

  // @ts-expect-error
  const wrongMode: GPUMode = "fast";
  // @ts-expect-error
  inline.setRandomSeed("1");
  // @ts-expect-error
  gpu.createKernel<[], Constants>(function () { return this.constants.size.length; });
`;

test("a program that uses gpu.js's type names compiles", () => {
  const file = join(__dirname, "program.ts");
  const options = { strict: true, types: [], lib: ["lib.es2023.d.ts"], skipLibCheck: true };
  const host = ts.createCompilerHost(options);
  const { readFile } = host;
  host.readFile = (name) => (name === file ? PROGRAM : readFile(name));
  const problems = ts.getPreEmitDiagnostics(ts.createProgram([file], options, host));
  assert.equal(ts.formatDiagnostics(problems, host), "");
});
