// What every benchmark's command does with options that make no sense.

/**
 * @template Options
 * @param {() => Options} read throws if they are wrong
 * @param {string} usage
 * @returns {Options}
 */
export function optionsOrExit(read, usage) {
  try {
    return read();
  } catch (error) {
    console.error(`${error.message}\n\n${usage}`);
    process.exit(2);
  }
}
