// parallel: must
// Selections with followers keep the first or the last of equal values, and pass over NaN.
function extremes(start) {
  let most = start, mostAt = -1, least = start, leastOwner = null, peak = start;
  for (let i = 0; i < 4000; i++) { // hot
    const whole = (i * 7919) % 1000;
    const value = i === 2777 ? NaN : whole - 499.5;
    const owner = { i };
    if (value > most) { most = value; mostAt = i; }
    if (least >= value) { least = value; leastOwner = owner; }
    if (whole > peak) peak = whole;
  }
  return [most, mostAt, least, leastOwner, peak];
}
console.log(extremes(0));
console.log(extremes(Infinity));
console.log(extremes(NaN));
