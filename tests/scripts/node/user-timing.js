const detail = { size: 1 };
const start = performance.mark("start", { startTime: 2, detail });
performance.mark("end", { startTime: 7.5 });
console.log(start, start.detail === detail, start instanceof PerformanceEntry, `${start}`);
console.log(performance.measure("whole", "start", "end"));
performance.measure("before", undefined, "start");
performance.measure("after", { start: "end", duration: 1, detail: 4 });
performance.measure("within", { end: 6, duration: 3 });
console.log(JSON.stringify(performance.getEntries()));
console.log(performance.getEntriesByName("end", "measure"), performance.getEntriesByType("mark").length);

const now = performance.mark("now");
console.log(now.startTime <= performance.now(), performance.measure("since", "now").duration >= 0);
performance.clearMarks("start");
performance.clearMeasures();
console.log(performance.getEntries().map((entry) => entry.name).sort());
console.log(require("perf_hooks").PerformanceMark === PerformanceMark);

for (const action of [
  () => performance.mark(),
  () => performance.mark("early", { startTime: -1 }),
  () => performance.measure("gone", "start"),
  () => performance.measure("both", { start: 1 }, "end"),
  () => performance.measure("all", { start: 1, end: 2, duration: 1 }),
  () => new PerformanceMeasure(),
]) {
  try {
    action();
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
}
