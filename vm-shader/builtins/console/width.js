// Measuring and padding text for a terminal.

const ESCAPE_UNIT = 0x1b;

function spaces(count) {
  return count > 0 ? repeatString(" ", count) : "";
}

function hasText(text, part) {
  return stringIndexOf(text, part, 0) >= 0;
}

function padWithZeros(digits, width) {
  return digits.length < width ? repeatString("0", width - digits.length) + digits : digits;
}

// The lines of `text`, each with its line feed.
function linesOf(text) {
  const lines = [];
  for (let start = 0; start < text.length;) {
    const end = stringIndexOf(text, "\n", start) + 1 || text.length;
    __append(lines, substring(text, start, end));
    start = end;
  }
  return lines;
}

// Puts `margin` after each line feed.
function indentLaterLines(text, margin) {
  if (margin === "" || !hasText(text, "\n")) return text;
  const indented = joinStrings(linesOf(text), margin);
  return __unit(text, text.length - 1) === 10 ? indented + margin : indented;
}

function withoutColors(text) {
  let plain = "";
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    if (__unit(text, at) !== ESCAPE_UNIT || __unit(text, at + 1) !== 0x5b) continue;
    let end = at + 2;
    while (__unit(text, end) >= 0x30 && __unit(text, end) <= 0x3b) end++;
    if (__unit(text, end) !== 0x6d) continue;
    plain += substring(text, start, at);
    start = end + 1;
  }
  return start === 0 ? text : plain + substring(text, start, text.length);
}

// First and last code points of combining marks, joiners and variation selectors.
const ZERO_WIDTH_RANGES = [
  0x7f, 0x9f, 0x300, 0x36f, 0x1ab0, 0x1aff, 0x1dc0, 0x1dff, 0x200b, 0x200f, 0x20d0, 0x20ff, 0xfe00,
  0xfe0f, 0xfe20, 0xfe2f, 0xfeff, 0xfeff, 0xe0100, 0xe01ef,
];

// Likewise for East Asian wide characters and emoji.
const DOUBLE_WIDTH_RANGES = [
  0x1100, 0x115f, 0x231a, 0x231b, 0x2329, 0x232a, 0x23e9, 0x23ec, 0x23f0, 0x23f0, 0x23f3, 0x23f3,
  0x2614, 0x2615, 0x2648, 0x2653, 0x26a1, 0x26a1, 0x26aa, 0x26ab, 0x26bd, 0x26be, 0x26d4, 0x26d4,
  0x2705, 0x2705, 0x270a, 0x270b, 0x2728, 0x2728, 0x274c, 0x274c, 0x274e, 0x274e, 0x2753, 0x2755,
  0x2757, 0x2757, 0x2795, 0x2797, 0x2b1b, 0x2b1c, 0x2b50, 0x2b50, 0x2b55, 0x2b55, 0x2e80, 0x303e,
  0x3041, 0x4dbf, 0x4e00, 0xa4c6, 0xa960, 0xa97c, 0xac00, 0xd7a3, 0xf900, 0xfaff, 0xfe10, 0xfe19,
  0xfe30, 0xfe6b, 0xff01, 0xff60, 0xffe0, 0xffe6, 0x1b000, 0x1b2ff, 0x1f1e6, 0x1f251, 0x1f300,
  0x1f64f, 0x1f680, 0x1f6ff, 0x1f7e0, 0x1f7f0, 0x1f90c, 0x1f9ff, 0x1fa70, 0x1faff, 0x20000, 0x3fffd,
];

function isInSortedRanges(ranges, point) {
  for (let k = 0; k < ranges.length && point >= ranges[k]; k += 2) {
    if (point <= ranges[k + 1]) return true;
  }
  return false;
}

// How many terminal cells `text` takes.
function displayWidth(text) {
  let width = 0;
  for (let at = 0; at < text.length; at++) {
    let point = __unit(text, at);
    if (point < 0x7f) {
      if (point >= 0x20) width++;
      continue;
    }
    point = codePointOf(text, at);
    if (point > 0xffff) at++;
    if (isInSortedRanges(DOUBLE_WIDTH_RANGES, point)) width += 2;
    else if (!isInSortedRanges(ZERO_WIDTH_RANGES, point)) width++;
  }
  return width;
}
