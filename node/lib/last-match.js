"use strict";
// `RegExp.$1` and its kin, which describe the last match that V8 made.
//
// Lateral keeps no last match, since that would make every loop that matches serial. So after a
// call that may have matched, reading one of them makes V8 repeat the call, on copies.

const { LAST_MATCH_KEYS } = require("./capture/built-ins");
const { Twin } = require("./twin");

/** V8's last match is in this text for as long as the true one is Lateral's. */
const PLACEHOLDER = "\0the last match was made in Lateral";
/** Each holds a copy of its inputs. An earlier one matters only if the later ones matched nothing. */
const MAX_OWED_CALLS = 4;
const GROUP_KEYS = ["$1", "$2", "$3", "$4", "$5", "$6", "$7", "$8", "$9", "lastParen"];

const ORIGINALS = Object.getOwnPropertyDescriptors(RegExp);
const exec = RegExp.prototype.exec;

/** @type {(key: string) => string} */
const read = (key) => ORIGINALS[key].get?.call(RegExp);

/** @typedef {{ input: string, left: string, match: string, right: string, groups: string[] }} Match */

/** @returns {Match} */
const lastMatch = () => ({
  input: read("input"),
  left: read("leftContext"),
  match: read("lastMatch"),
  right: read("rightContext"),
  groups: GROUP_KEYS.map(read),
});

/**
 * Only a match can set them, so this makes one with the same parts.
 * @param {Match} wanted
 */
function setLastMatch({ input, left, match, right, groups }) {
  const text = left + match + right;
  const captures = groups.map((group) => {
    const ahead = text.indexOf(group, left.length) - left.length;
    if (ahead >= 0) return `(?=[^]{${ahead}}([^]{${group.length}}))`;
    const behind = left.length - text.lastIndexOf(group, left.length);
    return `(?<=(?=([^]{${group.length}}))[^]{${behind}})`;
  });
  const pattern = new RegExp(`${captures.join("")}[^]{${match.length}}`, "y");
  pattern.lastIndex = left.length;
  exec.call(pattern, text);
  ORIGINALS.input.set?.call(RegExp, input);
}

/**
 * Hides the matches that this package makes from the program.
 * @template T
 * @param {() => T} work
 */
function keepingLastMatch(work) {
  const before = lastMatch();
  try {
    return work();
  } finally {
    setLastMatch(before);
  }
}

/**
 * Likewise, while the steps run but not while they wait.
 * @template T
 * @param {import("./steps").Steps<T>} steps
 * @returns {import("./steps").Steps<T>}
 */
function* stepsKeepingLastMatch(steps) {
  let step = keepingLastMatch(() => steps.next());
  while (!step.done) {
    const value = yield step.value;
    step = keepingLastMatch(() => steps.next(value));
  }
  return step.value;
}

/** @type {import("./request").Request[]} The calls since V8's last match, newest first. */
let owed = [];
/** @type {Match | undefined} That match, unless calls have been forgotten since. */
let earlierMatch;

/** @param {import("./request").Request} request */
function repeatInV8(request) {
  const { session } = new Twin(request);
  session.decoder.decode();
  exec.call(/^/, PLACEHOLDER);
  session.run(-1);
}

const isOwed = () => read("rightContext") === PLACEHOLDER;

function settle() {
  while (isOwed() && owed.length > 0) repeatInV8(/** @type {any} */ (owed.shift()));
  owed = [];
  if (!isOwed()) return;
  if (!earlierMatch) throw new Error("The last match was made too many calls of lateral-js ago");
  setLastMatch(earlierMatch);
}

let isWatching = false;

function watchReads() {
  for (const key of LAST_MATCH_KEYS) {
    const { get, set } = ORIGINALS[key];
    /** @type {(accessor?: Function) => any} */
    const settled =
      (accessor) =>
      (/** @type {unknown[]} */ ...args) => {
        settle();
        return accessor?.apply(RegExp, args);
      };
    Object.defineProperty(RegExp, key, { get: settled(get), set: settled(set) });
  }
  isWatching = true;
}

/** @param {import("./request").Request} request a detached one, which may have made a match */
function oweLastMatch(request) {
  if (!isWatching) watchReads();
  if (!isOwed()) [owed, earlierMatch] = [[], lastMatch()];
  if (owed.unshift(request) > MAX_OWED_CALLS) {
    owed.pop();
    earlierMatch = undefined;
  }
  exec.call(/^/, PLACEHOLDER);
}

module.exports = { keepingLastMatch, oweLastMatch, stepsKeepingLastMatch };
