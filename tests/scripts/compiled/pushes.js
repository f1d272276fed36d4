// parallel: must
// Pushes keep their order when compiled code makes most of them and the interpreter a few, before
// or after those, or inside a recursive call.
function descend(list, depth, i) {
  if (depth > 0) descend(list, depth - 1, i);
  else if (i === 2777) list.push({ at: -1 });
}
function collect(isRecursive) {
  const list = [{ at: 0 }];
  for (let i = 0; i < 4000; i++) { // hot
    if (i === 1777) list.push({ at: -2 });
    if (isRecursive) descend(list, 2, i);
    if (i % 3 !== 0) list.push({ at: i });
    if (i === 3776) list.push({ at: -3 });
  }
  let hash = 0, i = 0;
  do hash = (hash * 31 + list[i].at) | 0;
  while (++i < list.length);
  return [list.length, hash];
}
console.log(collect(false), collect(true));
