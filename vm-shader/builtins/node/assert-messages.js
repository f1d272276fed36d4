// The messages of failed assertions.
"use strict";

const { inspect } = require("./engine");

const TITLES = {
  deepStrictEqual: "Expected values to be strictly deep-equal:",
  strictEqual: "Expected values to be strictly equal:",
  sameObject: 'Expected "actual" to be reference-equal to "expected":',
  notDeepStrictEqual: 'Expected "actual" not to be strictly deep-equal to:',
  notStrictEqual: 'Expected "actual" to be strictly unequal to:',
  notSameObject: 'Expected "actual" not to be reference-equal to "expected":',
};
const MOST_LINES = 50;
// Strings, comments and parentheses, which is enough to find where a call ends.
const CALL_TOKENS = /(["'`])(?:\\[^]|(?!\1)[^\\])*\1|\/\/.*|\/\*[^]*?\*\/|\\.|[()]/g;

const isObject = (value) => typeof value === "object" && value !== null;
const show = (value) =>
  inspect(value, {
    compact: false,
    customInspect: false,
    depth: 1000,
    maxArrayLength: Infinity,
    sorted: true,
  });
const indented = (lines) => lines.map((line) => "  " + line);
const cutText = (text, most) => (text.length > most ? text.slice(0, most - 3) + "..." : text);

function cutLines(text) {
  const lines = text.split("\n");
  return lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 4), "..."].join("\n") : text;
}

// Sets two lists of lines side by side, without looking for lines that have moved.
function contrastLines(actual, expected) {
  const count = Math.max(actual.length, expected.length);
  const shown = [];
  // The expected lines of a difference wait for its end.
  const waiting = [];
  let alike = 0;
  let skips = 0;
  for (let at = 0; at < count; at++) {
    const [mine, theirs] = [actual[at], expected[at]];
    if (mine === theirs || mine === theirs + "," || mine + "," === theirs) {
      shown.push(...waiting.splice(0));
      if (++alike <= 2) shown.push("  " + (mine + "," === theirs ? theirs : mine));
    } else {
      // Two lines of context come before a difference, or three if that leaves no gap.
      const before = alike > 5 ? 2 : Math.max(alike - 2, 0);
      if (alike > 5) {
        shown.push("...");
        skips++;
      }
      shown.push(...indented((mine === undefined ? expected : actual).slice(at - before, at)));
      alike = 0;
      if (mine !== undefined) shown.push("+ " + mine);
      if (theirs !== undefined) waiting.push("- " + theirs);
    }
    if (shown.length + waiting.length - skips > MOST_LINES && at < count - 2) {
      return { lines: [...shown, "...", ...waiting, "..."], hasSkipped: true, isCut: true };
    }
  }
  return { lines: [...shown, ...waiting], hasSkipped: skips > 0, isCut: false };
}

// A caret under the first difference between two short texts.
function pointerLine(a, b) {
  let at = 0;
  while (a[at] === b[at]) at++;
  return at > 2 && a.length + b.length < 80 ? [`  ${" ".repeat(at)}^`] : [];
}

function describeDifference(actual, expected, operator, ownTitle) {
  const bothAre = (test) => test(actual) && test(expected);
  const isAboutIdentity =
    operator === "strictEqual" && (bothAre(isObject) || bothAre((it) => typeof it === "function"));
  const title = ownTitle || TITLES[isAboutIdentity ? "sameObject" : operator];
  const [a, b] = [show(actual), show(expected)];
  if (a === b) return `Values have same structure but are not reference-equal:\n\n${cutLines(a)}\n`;
  const [mine, theirs] = [a.split("\n"), b.split("\n")];
  const isOneLine = mine.length === 1 && theirs.length === 1;
  const isShort = a.length + b.length <= 12;
  if (isOneLine && isShort && bothAre((it) => !isObject(it)) && !bothAre((it) => it === 0)) {
    return `${title}\n\n${a} !== ${b}\n`;
  }
  const common = [];
  while (mine.length > 0 && mine.at(-1) === theirs.at(-1)) {
    common.unshift("  " + mine.pop());
    theirs.pop();
  }
  const isEndCut = common.length >= 5;
  if (isEndCut) common.splice(1, common.length - 4, "...");
  const { lines, hasSkipped, isCut } = contrastLines(mine, theirs);
  if (!isCut) lines.push(...common);
  if (isOneLine && !isShort && !isAboutIdentity) lines.push(...pointerLine(a, b));
  const note = hasSkipped || isEndCut ? " ... Lines skipped" : "";
  return `${title}\n+ actual - expected${note}\n\n${lines.join("\n")}`;
}

// Stacks always differ, so two errors are shown without them.
function withoutStack(error) {
  const copy = Object.assign(Object.create(Object.getPrototypeOf(error)), error);
  return Object.defineProperty(copy, "message", { value: error.message });
}

// `message` is the script's own, if it gave one.
function describeFailure(actual, expected, operator, message) {
  const showsDifference = operator === "strictEqual" || operator === "deepStrictEqual";
  if (message !== undefined && message !== null) {
    return showsDifference ? describeDifference(actual, expected, operator, message) : `${message}`;
  }
  if (actual instanceof Error && expected instanceof Error) {
    [actual, expected] = [actual, expected].map(withoutStack);
  }
  if (showsDifference) return describeDifference(actual, expected, operator);
  const a = show(actual);
  if (operator === "notStrictEqual" || operator === "notDeepStrictEqual") {
    const isAboutIdentity = operator === "notStrictEqual" && Object(actual) === actual;
    const title = TITLES[isAboutIdentity ? "notSameObject" : operator];
    if (a.includes("\n")) return `${title}\n\n${cutLines(a)}\n`;
    return title + (a.length > 5 ? "\n\n" : " ") + a;
  }
  const b = show(expected);
  const [first, second] = [cutText(a, 512), cutText(b, 512)];
  if (operator !== "deepEqual" && operator !== "notDeepEqual")
    return `${first} ${operator} ${second}`;
  const not = operator === "deepEqual" ? "" : "not ";
  if (not && a === b)
    return cutText(`Expected "actual" not to be loosely deep-equal to:\n\n${a}`, 1024);
  return `Expected values ${not}to be loosely deep-equal:\n\n${first}\n\nshould ${not}loosely deep-equal\n\n${second}`;
}

// Quotes the call that is in progress, if its file can be read.
function describeFalsyCall() {
  const [, file, line, column] =
    /(?:\(|at )(?:file:\/\/(?:\/(?=\w:))?)?((?:\/|\w:|\\\\).*):(\d+):(\d+)/.exec(
      new Error().stack,
    ) ?? [];
  if (!require("./fs").existsSync(file)) return undefined;
  const lines = require("./fs").readFileSync(file, "utf8").split(/\r?\n/);
  const start = lines[line - 1]?.slice(0, column - 1).search(/[\w$.]*$/);
  const rest = lines
    .slice(line - 1)
    .join("\n")
    .slice(start);
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(CALL_TOKENS)) {
    if (token === "(") depth++;
    if (token !== ")" || --depth > 0) continue;
    const call = rest.slice(0, index + 1).replace(new RegExp(`\\n[ \\t]{0,${start}}`, "g"), "\n  ");
    return `The expression evaluated to a falsy value:\n\n  ${call}\n`;
  }
}

module.exports = { describeFailure, describeFalsyCall };
