// parallel: must on the CPU
// A for-in loop over an object with string keys updates each key's own record.
const accounts = {};
for (let n = 0; n < 2500; n++) accounts['acct' + (n * 7) % 2503] = { balance: 100 + n % 311, rate: (1 + n % 6) / 400 };
let grand = 0;
for (const key in accounts) { // hot
  const account = accounts[key];
  for (let month = 0; month < 24; month++) account.balance += account.balance * account.rate - key.length / 10;
  grand += account.balance;
}
console.log(grand, digest(Object.values(accounts).map((a) => a.balance)));
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
