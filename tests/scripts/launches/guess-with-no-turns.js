// A late read shows that the sum is not a fold. Taken to step instead, it overflows at once.
function run(start, step) {
  const seen = new Array(400).fill(0);
  let sum = start;
  for (let i = 0; i < 188; i++) {
    sum += step;
    if (i === 43) seen[i] = sum;
  }
  console.log(seen[43], sum);
}
run(2 ** 31 - 2, 5);
run(-(2 ** 31), -1);
