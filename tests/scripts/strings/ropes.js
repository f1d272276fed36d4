// Long concatenations read the same as flat strings, however they were put together.
const hash = (s) => [...s].reduce((h, c) => Math.imul(h ^ c.charCodeAt(0), 16777619), 1);
let left = "";
let right = "";
for (let i = 0; i < 5000; i++) {
  left += i;
  right = (4999 - i) + right;
}
let doubled = "ab";
for (let i = 0; i < 12; i++) doubled = doubled + i + doubled;
console.log(left.length, left === right, left < right + "0", hash(left), hash(doubled));
console.log(new Map([[left, 1]]).get(right), { [left + "x"]: 2 }[right + "x"]);
console.log((left + doubled).indexOf("4999ab0"), (doubled + left).slice(-6), (left + "!").at(-1));
console.log(hash([left + "a", doubled + "b"].join(right + "c")), +("0".repeat(300) + "7"));

const shared = left + "|" + doubled;
const picks = Array.from({ length: 300 }, (_, i) => shared[i * 97] + shared.charCodeAt(i * 31));
console.log(hash(picks.join("")));

// The two bytes of \u6161 also occur across the border between \u6100 and \u0061.
const wide = "\u6100\u0061".repeat(40) + "\u6161,a,,bc\u6161";
console.log(wide.indexOf("\u6161"), wide.indexOf("\u6161", 81), wide.split("\u6161").slice(1));
console.log(wide.split(",").slice(1), left.split("99").length, hash(left.replaceAll("0", "--")));
