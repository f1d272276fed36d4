// `all`, `allSettled`, `any` and `race`, with failures and subclasses.
const later = (value, delay) => new Promise((resolve) => setTimeout(resolve, delay, value));
const report = (name, promise) =>
  promise.then(
    (value) => console.log(name, value),
    (error) => console.log(name, "failed:", error.errors ?? `${error}`),
  );
class Task extends Promise {}
const cyclic = Promise.resolve().then(() => cyclic);

report("all", Promise.all([later(1, 2), 2, Promise.resolve(3)]));
report("all of none", Promise.all([]));
report("all", Promise.all([1, Promise.reject("no")]));
report("settled", Promise.allSettled([1, Promise.reject(2)]));
report("any", Promise.any([Promise.reject(1), 2]));
report("any", Promise.any([Promise.reject(1), Promise.reject(2)]));
report("race", Promise.race([new Promise(() => {}), 5]));
report("cycle", cyclic);
report("finally", Promise.resolve(1).finally(() => 2));
console.log(Task.resolve(1).then() instanceof Task, Task.all([]));
