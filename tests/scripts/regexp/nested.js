// Repeats inside repeats, backreferences inside their own group, and names inside a lookbehind.
const show = (regExp, text) => {
  const match = regExp.exec(text);
  const groups = match?.map((group) => (group?.length > 20 ? group.length : group));
  console.log(String(regExp), text.length, match?.index, groups);
};

for (const padding of ["", "-".repeat(3000)]) {
  for (const flags of ["", "u", "i"]) {
    const on = (source, text) => show(new RegExp(source, flags), padding + text);
    on("(?:(?:a?)*b)*c", "aab,ab,aab,aab");
    on("((a|b)+-){2}c", "ab-a-ab-ba-c");
    on("(?:(?:a|ab)?b)+c", "abababc");
    on("(?:(?:a|aa){2}b?){2}$", "aaaaaaaaa");
    on("(a|\\1b)c", "abc");
  }
}

show(/^(?:(?:a|b)+,)*$/, "ab,ba,".repeat(20000));
show(/(?<=^(?:(a|ab)+;)+)x/m, "no\nabab;aab;x");
show(/(?:(?<word>\p{L}+ ?)+\.)+\k<word>/iu, "…Straße 𐐀é.𐐨É");
show(/(?:(?:\ud83d\ude00|\u{1F601}|\x41|\cJ)+\b.)+/u, "😀😁A\nA-");
show(/(?:(?:\101|\8|\c|]|x{)*,)+/, "A8\\c]x{,A,");
show(/(?:(?:(?=(a))a|(?!(c))b)+,)+/, "ab,ba,b,");
show(new RegExp("(?:[\\q{ab|abc}[d-f]]+,)+", "v"), "abcd,abab,x");
console.log("ab,a,x b,,ba,".replace(/(?:(a|b)+,)+/g, "<$1>"), "a,b,-a,".match(/(?:(a|b)+,)+?/gy));
console.log(/(?<=(?<first>.)(.)(?<last>.))$/.exec("xyz").groups);
