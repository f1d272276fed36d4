// Without the `u` flag an escape stands for one unit, and `\u{2}` repeats a letter.
console.log(/\ud83d\ude00/.test("😀"), /^\ud83d\ude00?$/.test("\ud83d"), /^\ud83d\ude00?$/.test(""));
const escapes = { H: "\\ud83d", L: "\\ude00", E: "\\udfff" };
const halves = new RegExp("[HL-E]".replace(/[HLE]/g, (mark) => escapes[mark]), "g");
console.log("a😀-".match(halves).length, /\\ud83d/.test("\\ud83d"));
console.log(/^\u{2}$/.test("uu"), /^\u{61}$/.test("a"), /^\u{61}$/u.test("a"));
console.log(/(?<\u{61}>.)\k<\u{61}>/.exec("xx").groups.a, /(?<\ud835\udc9c>.)/.exec("y").groups.𝒜);
console.log(/^\ud83d\u0062$/u.test("\ud83db"), /^\ud83d\ude00+$/u.test("😀😀"));
