// Converts between the line of arguments that the user types and the words that a script gets.

/** @param {string} line quotes keep spaces in an argument */
export const splitArguments = (line) =>
  Array.from(line.matchAll(/"([^"]*)"|'([^']*)'|\S+/g), ([word, a, b]) => a ?? b ?? word);

/** @param {string} word */
const quoted = (word) => (word.includes('"') ? `'${word}'` : `"${word}"`);

/** @param {string[]} words */
export const joinArguments = (words) =>
  words.map((word) => (/^\S+$/.test(word) ? word : quoted(word))).join(" ");
