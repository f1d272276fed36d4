// parallel: must
// Iterations that read their own matches are independent, and the last of them leaves its match.
const records = Array.from({ length: 3000 }, (_, i) => (i % 7 === 3 ? "none" : `k${i}=${i * i};`));
const values = records.map((text) => (/^k(\d+)=(\d+)/.test(text) ? RegExp.$2 - RegExp.$1 : 0)); // hot
const results = [values.reduce((a, b) => a + b), RegExp.input, RegExp.rightContext];

let count = 0;
for (let i = 0; i < records.length; i++) if (/=(\d*)44;/.test(records[i])) count++;
results.push(count, RegExp.$1, RegExp.leftContext);

// An iteration that fails to match reads the match of an earlier one.
const carried = records.map((text) => (/k(\d+)/.test(text), +RegExp.$1));
results.push(carried.reduce((hash, n) => Math.imul(hash ^ n, 16777619), 0));

for (let i = 0; i < records.length; i++) if (/k(\d*)/.test(records[i]) && i === 1500) break;
results.push(RegExp["$" + 1]);

// The iterator matches as well as the body, and ends with a failure.
const all = records.join();
for (const [, digits] of all.matchAll(/=(\d+)/g)) count += /(\d)(0)$/.test(digits);
results.push(count, RegExp.lastMatch);
for (const [, digits] of all.matchAll(/=(\d+)/g)) count += /(\d)1$/.test(digits);
results.push(count, RegExp.lastMatch);
for (const [, digits] of all.matchAll(/k(\d+)/g)) if (digits === "2000") break;
results.push(RegExp.lastMatch);
console.log(results);
