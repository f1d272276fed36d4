// Ticks come before microtasks, microtasks before timers, and adopting a promise takes two turns.
const order = [];
const note = (name) => () => order.push(name);

// The delays are such that no pause between these calls can change the order.
const overtaken = setTimeout(note("overtaken"), 1e6);
setTimeout(() => {
  order.push("timeout");
  Promise.resolve().then(note("after-timeout"));
}, 0);
setTimeout(() => {
  clearTimeout(overtaken);
  console.log(order.join(" "));
}, 5);
Promise.resolve().then(note("a1")).then(note("a2")).then(note("a3")).then(note("a4"));
new Promise((resolve) => resolve(Promise.resolve())).then(note("adopted"));
Promise.resolve({ then: (resolve) => resolve() }).then(note("thenable"));
Promise.reject(1).finally(note("finally")).catch(note("caught"));
queueMicrotask(note("microtask"));
process.nextTick(note("tick"));
order.push("main");
