// parallel: any
// A string grows with +=, and a separator goes in first whenever the string is not empty.
let list = '';
for (let n = 0; n < 3000; n++) { // hot
  if (list) list += ', ';
  list += ((n * 7919) % 46656).toString(36).padStart(3, '0');
}
console.log(list.length, digestText(list));
function digestText(text) {
  let h = text.length;
  for (let i = 0; i < text.length; i++) { h = Math.imul(h ^ text.charCodeAt(i), 0x3d4d51cb) + 7 | 0; h ^= h >>> 13; }
  return h >>> 0;
}
