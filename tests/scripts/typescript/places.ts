// Stacks point into the TypeScript.
enum Level {
  Low,
  High = 2,
}
class Job {
  constructor(
    private name: string,
    readonly level: Level,
  ) {}
  run<T>(é: "😀" | T, also?: Map<string, T>): never { throw new Error(this.name); }
}
function start(job: Job): void { (job as Job)!.run<number>(1); }
try {
  start(new Job("failed", Level.High));
} catch (error) {
  const places = (error as Error).stack!.match(/places\.ts:\d+:\d+/g);
  console.log(places);
}
