// parallel: must
// A shared variable holds each iteration's own objects. What is left in it, and in a scratch array
// that iterations fill to different lengths, comes from whichever wrote it last.
let current = null;
const bytes = new Uint8Array(21), out = new Array(1500).fill(0);
const open = (n) => void (current = { n, parts: [n & 7, `p${n}`] });
for (let n = 0; n < out.length; n++) { // hot
  open(n);
  const length = 1 + ((n * 7) % 19);
  for (let k = 0; k < length; k++) bytes[k] = n + k;
  current.parts.push(bytes[length - 1] + bytes[0]);
  out[n] = current.parts[2] + current.parts[1].length;
}
const digest = (list) => {
  let hash = list.length;
  for (const unit of JSON.stringify([...list])) hash = (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0;
  return hash;
};
console.log(digest(out), current, bytes.join());
