/** The text of each file of the gallery, which `build.js` reads from `examples/`. */
declare const EXAMPLE_TEXTS: Record<string, string>;
/** The text of `picture.cjs`. */
declare const PICTURE_MODULE: string;

/** What the page uses of `node/browser/engine.js`. That imports generated files, which tsc should not need. */
declare module "lateral-engine" {
  export class EngineCrash extends Error {}
  export interface Engine {
    start(settings: object): Promise<void>;
    run(path: string, text: string): Promise<number>;
    inspect(path: string, text: string): Promise<string>;
    takeReport(): Promise<RunReport>;
    takeListing(): Promise<string>;
  }
  export function loadEngine(): Promise<Engine>;
  export const surroundings: {
    files: Map<string, Uint8Array>;
    onOutput(descriptor: number, bytes: Uint8Array): void;
    onFile(path: string, bytes: Uint8Array): void;
    onLaunch(device: string, done: number, iterations: number): void;
    onCompiling(pipelines: number): void;
  };
}

type Device = "auto" | "gpu" | "cpu";

/** What a worker needs to run a script. */
interface Job {
  path: string;
  text: string;
  args: string[];
  files: Map<string, Uint8Array>;
  device: Device;
  /** Whether to time its loops and list its shaders, which slows it. */
  isProfiled: boolean;
}

interface Outcome {
  status: number;
  milliseconds: number;
  /** Of all that the script gave out, whether or not the page was sent it. */
  checksums: { text: number; pictures: number; files: number };
  written: Map<string, Uint8Array<ArrayBuffer>>;
  /** Only Lateral gives these. */
  report?: RunReport;
  listing?: string;
}

interface Printed {
  isError: boolean;
  text: string;
}

/** A pixel is three bytes: red, green and blue. */
interface Frame {
  width: number;
  height: number;
  pixels: Uint8Array;
}

/** What a worker tells the page while it runs a script. */
type News =
  | { type: "printed"; printed: Printed }
  | { type: "flooded"; skipped: number; tail: Printed[] }
  | { type: "frame"; frame: Frame; skipped: number }
  | { type: "launch"; device: string; done: number; iterations: number };

type WorkerMessage =
  | News
  | { type: "compiling"; pipelines: number }
  | { type: "answer"; value?: unknown }
  | { type: "failure"; message: string; isFatal: boolean };

type PageMessage = { type: "run"; job: Job } | { type: "inspect"; path: string; text: string };

/** The parts of `host/src/report.rs` that the page shows. */
interface RunReport {
  adapter: string | null;
  no_gpu: string | null;
  loops: LoopReport[];
}

interface LoopReport {
  file: string;
  line: number;
  tier: string;
  reason: string | null;
  blocker: {
    places: SourcePlace[];
    writes: SourcePlace[];
    subject: string | null;
    advice: string;
  } | null;
  time_share: number | null;
  iterations: { serial: number; cpu: number; gpu: number };
  launches: number;
}

interface SourcePlace {
  file: string;
  line: number;
  text: string;
}
