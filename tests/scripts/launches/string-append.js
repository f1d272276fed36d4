// parallel: must
// Text added to a carried string keeps its order, numbers included.
let text = "start:";
for (let i = 0; i < 700; i++) { // hot
  if (i % 3) text += "ab"[i % 2] + i;
  else text += i / 8;
}
console.log(text.length, text.slice(0, 40), text.slice(-40));
