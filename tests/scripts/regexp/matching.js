// Flags, groups, `lastIndex`, and the string methods that take a pattern.
console.log(/(?<year>\d{4})-(\d\d)(x)?/d.exec("on 2021-03-04"));
console.log("a1b22c333".match(/\d+/g), "abc".match(/x/g), "abc".search(/c/), "a.c".match("."));
console.log([..."a1b22".matchAll(/([a-z])(\d+)/g)].map((match) => match.index + match[2]));
console.log("a1b22c".split(/(\d)+/), "abc".split(/(?:)/, 2), "".split(/x/), "a, b".split(/,\s*/y));
console.log("John Smith".replace(/(?<first>\w+) (\w+)/, "$2, $<first> ($&) $3 $01"));
console.log("a-b-c".replace(/-(.)/g, (_, letter, at) => letter.toUpperCase() + at));
console.log("😀x".replace(/(?:)/gu, "-"), "😀".match(/./g).length, "aXb\nc".replace(/x.*$/ims, ""));

const sticky = /a/y;
console.log([0, 1, 2, 3].map(() => `${sticky.test("aab")} ${sticky.lastIndex}`));
const global = /o/g;
console.log([0, 1, 2].map(() => `${global.exec("foo")?.index} ${global.lastIndex}`));
console.log(new RegExp("a/b\n", "yig"), RegExp(""), RegExp(sticky) === sticky, /[/]/.source);
for (const [source, flags] of [["(", ""], ["[", ""], ["*", "g"], ["a", "gg"], ["[b-a]", ""]]) {
  try {
    RegExp(source, flags);
  } catch (error) {
    console.log(`${error}`);
  }
}
