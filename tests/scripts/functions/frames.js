// parallel: must
// Frames pass between compiled code and the interpreter: by recursion, throws, generators and exits.
function* countDown(from) {
  let skipped = 0;
  while (from > 0) skipped += yield from--;
  return skipped;
}
function descend(depth, mark) {
  if (depth === 0) throw { mark };
  const own = [depth, mark * 0.5];
  try {
    return descend(depth - 1, mark + 1);
  } catch (thrown) {
    if ((thrown.mark + depth) % 3 !== 0) throw thrown;
    return own[0] + own[1] + thrown.mark;
  }
}
function total(first, second = 7, ...others) {
  return others.length === 0 ? first + second : total(first + second, ...others);
}

const results = new Array(1200).fill(0);
for (let i = 0; i < results.length; i++) { // hot
  const steps = countDown(i % 5);
  let step = steps.next();
  while (!step.done) step = steps.next(step.value * 2);
  const point = { x: i * 3000000000, y: step.value };
  let caught;
  try {
    caught = descend(i % 6, i);
  } catch ({ mark }) {
    caught = -mark;
  }
  // No sample comes here, so the exit must make `point` and box its numbers.
  if (i === 1001) point.y += point.x / 7;
  results[i] = point.y + caught + total(i) + total(i, 1, 2, i % 4);
}
console.log(results.slice(0, 7), results[1001], results.join().length);
