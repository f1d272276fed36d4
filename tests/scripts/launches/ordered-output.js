// parallel: must
// Lines printed by lanes come out in iteration order.
for (let i = 0; i < 600; i++) { // hot
  if (i % 97 === 0) console.log("row", i, { square: i * i });
}
