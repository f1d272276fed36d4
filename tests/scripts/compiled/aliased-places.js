// tier: compiled
// One place has several names: an array's length is also a property, and views share their bytes.
function run(key) {
  const list = [], heir = Object.create(list);
  const words = new Uint32Array(2), bytes = new Uint8Array(words.buffer);
  const first = { count: 0 }, names = [first, { count: 0 }];
  let hash = 0;
  for (let i = 0; i < 1000; i++) { // hot
    const before = list[key] + bytes[5] + first.count;
    list.push(i);
    words[1] = i * 77;
    names[i & 1].count++;
    hash = (hash * 31 + before + list[key] * 3 + heir.length + bytes[5] + first.count) | 0;
  }
  return hash;
}
console.log(run("length"));
