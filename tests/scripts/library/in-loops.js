// Built-ins with state of their own give serial results when a loop around them is tried in parallel.
const sticky = /a/y;
let hits = 0;
for (let i = 0; i < 200; i++) hits += sticky.test("aab");
console.log(hits, sticky.lastIndex);

const date = new Date(0);
for (let i = 0; i < 200; i++) date.setUTCDate(date.getUTCDate() + 1);
console.log(date);

const letters = "abc".repeat(70)[Symbol.iterator]();
let taken = "";
for (let i = 0; i < 200; i++) taken += letters.next().value;
console.log(taken.length, [...letters].join(""));

for (let i = 0; i < 100; i++) process.stdout.write(JSON.stringify({ i }));
for (let i = 0; i < 70; i++) console.count("turn");

const order = [];
const ready = Promise.resolve();
for (let i = 0; i < 100; i++) ready.then(() => order.push(i));
const doubled = Array.from({ length: 100 }, async (_, i) => i * 2);
Promise.all(doubled).then((values) => console.log(order.join(), values.join()));
