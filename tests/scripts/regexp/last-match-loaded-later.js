// Code that is compiled after a match can read it, and so can the split loops that follow.
const texts = Array.from({ length: 2000 }, (_, i) => `id ${i}`);
const number = (text) => /id (\d+)/.test(text);
number("id 42");
const readGroup = new Function("return RegExp.$1");
const results = [readGroup()];
results.push(texts.every(number), readGroup());
results.push(texts.map((text) => number(text) && +readGroup()).reduce((a, b) => a + b));
console.log(results);
