// parallel: must
const euros = new Intl.NumberFormat("de-DE", { style: "currency", currency: "EUR" });
const places = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
const textOf = (k) => `${euros.format(k * 1.255)} ${(k * 77.7).toLocaleString("en-US", places)}`;

// The first call makes the format that the others find.
const texts = new Array(200).fill(textOf(0));
for (let k = 0; k < texts.length; k++) texts[k] = textOf(k); // hot
let hash = 0;
for (const letter of texts.join()) hash = (hash * 31 + letter.charCodeAt(0)) | 0;
console.log(texts[199], hash);
