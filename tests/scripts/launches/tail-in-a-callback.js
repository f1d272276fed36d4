// parallel: must
// The tail is two calls above the loop's frame. It keeps objects that its iteration has made, and changes earlier ones.
function work(n) {
  let hash = n;
  for (let k = 0; k < 60; k++) hash = (Math.imul(hash, 31) + k) | 0;
  return hash >>> 0;
}
const groups = new Map();
function file(entry) {
  const group = groups.get(entry.key);
  if (group === undefined) groups.set(entry.key, entry);
  else group.members.push(entry.members[0]);
}
let total = 0;
Array.from({ length: 800 }, (_, n) => n).forEach((n) => { // hot
  const hash = work(n) + work(n + 1) + work(n + 2);
  total += hash / 3;
  if (n % 5 !== 4) file({ key: hash % 13, members: [n] });
});
const digest = (list) => {
  let hash = list.length;
  for (const unit of JSON.stringify([...list])) hash = (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0;
  return hash;
};
console.log(digest(groups), total);
