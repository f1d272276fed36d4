// Properties, the sets of the `v` flag, case folding, and the wording of errors.
const show = (source, flags, text) => {
  try {
    console.log(source, JSON.stringify(text.match(new RegExp(source, "g" + flags))));
  } catch (error) {
    console.log(error.message);
  }
};

const letters = "aZ5 é Ωμ 漢ー 𐐀𐐨 😀\u00a0\ud800!";
for (const name of "L Lu gc=Nd sc=Grek scx=Hira Emoji space Assigned ASCII Cs Greek".split(" ")) {
  show(`\\p{${name}}+`, "u", letters);
}

const emoji = "👍🏽 👨‍👩‍👧 🇩🇪 🇦🇦 1️⃣ ©️ © 😀";
for (const kind of ["", "_Flag_Sequence", "_ZWJ_Sequence", "_Modifier_Sequence"]) {
  show(`\\p{RGI_Emoji${kind}}`, "v", emoji);
}
show("[\\p{Basic_Emoji}\\p{Emoji_Keycap_Sequence}]", "v", emoji);
for (const set of String.raw`[\w--\d] [\p{L}&&[^a-c]] [\q{ab|abc|}d] [\q{ab|c}--\q{ab}]`.split(" ")) {
  show(set, "v", "abcd1é");
}

const cased = "sSſkKKıiIİßẞσςΣǆǅǄ𐐀𐐨";
for (const flags of ["i", "iu"]) {
  for (const source of [..."sKıißςǅ𐐀", "\\w", "[^\\W]", "(.)\\1"]) show(source, flags, cased);
}
show("(?<=😀.).", "u", "😀😀a😀bc");
show(".+(?=.)|\\ude00", "u", "a😀\ude00\n😀😀");

const mistakes = String.raw`( ) [ a** {1} a{2,1} a{ } \ \1 \c \u{ \x \k \k<a> \01 [\01] [b-a] [\d-a]
  (?<1>) (?<a>)(?<a>) (?x) (?=)* \p{X} [\p{X}] \P{RGI_Emoji} [^\q{ab}] [a--b&&c] [a!!] [(]`;
for (const source of mistakes.split(/\s+/)) for (const flags of ["", "v"]) show(source, flags, "");
