// An emitter has node's own properties, which show when it is printed or made into JSON.
const EventEmitter = require("events");

class Job extends EventEmitter {
  id = 1;
}
const job = new Job();
console.log(job, JSON.stringify(job));
const [first, second] = [function first() {}, function second() {}];
job.on("a", first).once("b", second).on("c", first).prependListener("c", second).on(7, first);
console.log(job.setMaxListeners(20), job.eventNames());
job.emit("b");
job.off("c", first).removeAllListeners(7);
console.log(job, job.emit("toString"), job.listenerCount("__proto__"));

function Old() {}
Object.setPrototypeOf(Old.prototype, EventEmitter.prototype);
console.log(new Old().emit("a"), new Old().on("a", first).listeners("a"));
