// parallel: must on the CPU
const options = { dateStyle: "medium", timeStyle: "long", timeZone: "Europe/Paris" };
const textOf = (k) => new Date(1.7e12 + k * 5e7).toLocaleString("fr", options);

const texts = new Array(1000).fill(textOf(0));
for (let k = 0; k < texts.length; k++) texts[k] = textOf(k); // hot
console.log(texts[999], require("crypto").hash("md5", texts.join()));
