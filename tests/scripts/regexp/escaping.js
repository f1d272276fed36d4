// `RegExp.escape`.
const ascii = String.fromCharCode(...Array(128).keys());
for (const text of ["", "a.b", "1+1", "_a", ascii, "é\xa0\u2028\ufeff😀\ud83d-\ude00"]) {
  const pattern = RegExp.escape(text);
  const matches = ["", "u", "v"].map((flags) => new RegExp(`^${pattern}$`, flags).test(text));
  console.log(JSON.stringify(pattern), matches);
}
try {
  RegExp.escape(1);
} catch (error) {
  console.log(error.name, error.message);
}
