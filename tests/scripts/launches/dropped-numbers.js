// parallel: must
// Dropped arithmetic on numbers does not stop a launch, and asks nothing of the other variables.
function summarise() {
  const box = { total: 0, last: null };
  let sum = 0, last = null, high = -1, highAt = null, low = 2000, lowAt = null;
  for (let i = 0; i < 3000; i++) { // hot
    const value = (i * 7919 + 5) % 1013, item = { i };
    const next = sum + value, total = box.total + i;
    if (value % 3 === 0) sum = next;
    if (value % 5 === 0) box.total = total;
    last = box.last = item;
    if (value > high) { high = value; highAt = item; }
    if (value <= low) { low = value; lowAt = item; }
  }
  return { box, sum, last, high, highAt, low, lowAt };
}
console.log(summarise());
