// Puts numbers and the engine's messages into words.

/** @param {number} milliseconds */
export function duration(milliseconds) {
  if (milliseconds >= 999.5)
    return `${(milliseconds / 1000).toFixed(milliseconds < 1e4 ? 2 : 1)} s`;
  return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
}

/** @type {(count: number, noun: string, plural?: string) => string} */
export const counted = (count, noun, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

/** @param {string} clause */
export const sentence = (clause) =>
  clause.charAt(0).toUpperCase() + clause.slice(1).replace(/\.?$/, ".");
