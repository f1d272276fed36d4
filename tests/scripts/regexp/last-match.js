// `RegExp.$1` and its kin. All is printed at the end, since node's `console` runs patterns itself.
const lines = [];
const KEYS = "input $_ lastMatch $& lastParen $+ leftContext $` rightContext $' $1 $2 $3 $9".split(
  " ",
);
function after(work) {
  const result = work();
  lines.push(JSON.stringify([result, ...KEYS.map((key) => RegExp[key])]));
}

after(() => /(\d+)-(x)?(\d+)/.test("from 10-20 on"));
after(() => /(none)/.test("a failure changes nothing"));
after(() => /(a)|(b)/.exec("cab").index);
after(() => /(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)/.test("0123456789"));
after(() => "one two".search(/t(w)/));
after(() => "a1b2c".match(/(\d)/g));
after(() => "😀😀".match(/(?:)/gu).length);
after(() => "aab".match(/(a)/gy));
after(() => [..."a1b2c".matchAll(/(\d)/g)].length);
after(() => "a,b;c".split(/([,;])/));
after(() => "a,b;c".split(/[,;]/, 1));
after(() => "ab".split(/$/));
after(() => "cd".split(/^/));
after(() => "".split(/()/));
after(() => "a-b-c".replace(/(-)/, "+"));
after(() => "a-b-c".replaceAll(/(-)/g, "+"));
after(() => "text".replace("x", "a string is no pattern"));
after(() => "ab".replace(/(.)/, () => RegExp.$1 + RegExp.rightContext));
after(() => "abc".replace(/(.)/g, () => RegExp.$1));
after(() => "abc".replace(/(.)/g, (letter) => /(a|b)/.test(letter + "!") + RegExp.$1));
after(() => ("x".repeat(300) + "y".repeat(300)).replace(/^(x)+y+/, "").length + /(z)/.test("z"));
after(() => new (class extends RegExp {})("(b)", "g")[Symbol.replace]("abcb", "-"));

const sticky = /(\w)/y;
after(() => ((sticky.lastIndex = 2), sticky.test("abcd"), (sticky.lastIndex = 0)));
after(() => (sticky.test("later"), void sticky.compile("(other)")));
after(() => ((RegExp.input = 12), (RegExp.$1 = "ignored")));
after(() => /(set)/.test("the input is set again"));
after(() => (/(kept)/.test("kept"), Buffer.from("6869", "hex").toString()));
after(() => (/(eval)/.test("in eval"), eval("RegExp.$1")));

console.log(lines.join("\n"));
console.log(Object.getOwnPropertyDescriptor(RegExp, "$&"), Object.keys(RegExp));
