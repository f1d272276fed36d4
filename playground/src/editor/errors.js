// Finds the place of an error in text that is laid out as node's is.

/** The path and line, the source, a caret, and then the message. */
const HEADER = /^(?:file:\/\/)?(\/.*):(\d+)\n.*\n([ \t]*)\^+\n+(.*)/gm;
const STACK_FRAME = /^ +at (?:.* \(|async )?(?:file:\/\/)?(\/[^\s()]*):(\d+):(\d+)\)?(?: \{)?$/gm;

/**
 * @param {string} text what Lateral printed, or rejected the run with
 * @param {string} path the script's
 * @returns {{ line: number, column: number, message: string } | undefined} both count from 1
 */
export function errorIn(text, path) {
  const header = [...text.matchAll(HEADER)].at(-1);
  const rest = text.slice(header?.index ?? 0);
  const message = header?.[4] ?? /^\w*Error\b.*/m.exec(rest)?.[0] ?? "An error was thrown here";
  if (header?.[1] === path) return { line: +header[2], column: header[3].length + 1, message };
  const frame = [...rest.matchAll(STACK_FRAME)].find((it) => it[1] === path);
  return frame && { line: +frame[2], column: +frame[3], message };
}
