// Late iterations read what the iterator counts, and change what it has yet to read.
const table = new Map(Array.from({ length: 1200 }, (_, k) => [k, k * 3]));
let steps = 0;
function* counted(source) {
  for (const entry of source) yield (steps++, entry);
}
const out = [];
for (const [key, value] of counted(table)) {
  out.push(key === 900 ? steps : value);
  if (key === 1000) table.set(1001, -1).delete(1002);
  if (key === 1100) table.set(5000, 1);
}
const digest = (list) => {
  let hash = list.length;
  for (const unit of JSON.stringify([...list])) hash = (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0;
  return hash;
};
console.log(digest(out), steps, table.size);
