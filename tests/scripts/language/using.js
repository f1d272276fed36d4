// `using` is an ordinary name, which the parser takes for a keyword.
let using = [];
using.push(1);
using[1] = { using }.using.length;
using
using = [...using, "using", /using/.source, `using ${using}`];
const holder = { using: () => using };
console.log(using, holder, holder.using.name, Object.keys({ using }), eval("using.length"));
console.log(eval("using = 5; using"), using, (() => { using++; }).toString());
(async () => {
  await using;
  console.log(await using, new Function("using", "using += 1; return using")(1));
})();
