// Percent-encoding, and the sequences that are not UTF-8.
const text = "a b/c?d=é&e=€#😀'()";
console.log(encodeURI(text), encodeURIComponent(text), escape(text));
console.log(decodeURI(encodeURIComponent(text)), decodeURIComponent(encodeURIComponent(text)));
console.log(unescape("%u20AC%e9%u12%zz"));
const attempt = (convert, input) => {
  try {
    return convert(input);
  } catch (error) {
    return `${error}`;
  }
};
for (const bad of ["%", "%4", "%80", "%C0%80", "%E2%82", "%ED%A0%80", "%F4%90%80%80"]) {
  console.log(bad, attempt(decodeURIComponent, bad));
}
console.log(attempt(encodeURI, "\ud800"));
