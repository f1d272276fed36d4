// Timers fire in order, can be cancelled, and only held ones keep the process alive.
setTimeout(console.log, 1, "first", "with arguments");
let ticks = 0;
const interval = setInterval(() => {
  console.log("tick", ++ticks);
  if (ticks < 3) return;
  clearInterval(interval);
  setTimeout(console.log, 0, "timeout");
  setImmediate(console.log, "immediate");
}, 2);
clearTimeout(+setTimeout(console.log, 1, "cancelled"));
setTimeout(console.log, 1e6, "never").unref();
process.on("exit", (status) => console.log("exit", status));
process.once("uncaughtException", (error) => console.log("caught", error));
process.nextTick(() => {
  throw "late";
});
try {
  setTimeout("code");
} catch (error) {
  console.log(error.code, error.message);
}
