// Gives a script under Compare a `console` that prints as node's does.

import { format, inspect } from "node-inspect-extracted";

/** @type {(value: unknown) => value is Record<string, unknown>} */
const isObject = (value) => typeof value === "object" && value !== null;

/** @param {unknown} value */
function cellOf(value) {
  const isWide = isObject(value) && !Array.isArray(value) && Object.keys(value).length > 2;
  return inspect(value, { depth: isWide ? -1 : 0, maxArrayLength: 3, breakLength: Infinity });
}

/** @type {(data: object, keys?: string[]) => string} */
function tableOf(data, keys) {
  const values = Object.values(data);
  keys ??= [...new Set(values.filter(isObject).flatMap(Object.keys))];
  const columns = keys.map((key) => [
    key,
    ...values.map((row) => (isObject(row) && Object.hasOwn(row, key) ? cellOf(row[key]) : "")),
  ]);
  columns.unshift(["(index)", ...Object.keys(data)]);
  if (!values.every(isObject)) {
    columns.push(["Values", ...values.map((row) => (isObject(row) ? "" : cellOf(row)))]);
  }
  const widths = columns.map((cells) => Math.max(...cells.map((cell) => cell.length)));
  /** @param {string} joints */
  const rule = ([left, middle, right]) =>
    left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  const [head, ...body] = columns[0].map(
    (_, row) => `│ ${columns.map((cells, i) => cells[row].padEnd(widths[i])).join(" │ ")} │`,
  );
  return [rule("┌┬┐"), head, rule("├┼┤"), ...body, rule("└┴┘")].join("\n");
}

/** @param {(descriptor: number, text: string) => void} print */
export function consoleOf(print) {
  let indent = "";
  const [counts, starts] = [new Map(), new Map()];
  /** @type {(descriptor: number, ...values: unknown[]) => void} */
  const printLine = (descriptor, ...values) =>
    print(descriptor, `${indent}${format(...values).replaceAll("\n", `\n${indent}`)}\n`);
  const [log, error] = [printLine.bind(null, 1), printLine.bind(null, 2)];

  /** @param {unknown[]} values */
  function group(...values) {
    if (values.length > 0) log(...values);
    indent += "  ";
  }

  /** @type {(label?: string, ...values: unknown[]) => void} */
  function timeLog(label = "default", ...values) {
    log("%s: %sms", label, Number((performance.now() - starts.get(label)).toFixed(3)), ...values);
  }

  return {
    log,
    info: log,
    debug: log,
    error,
    warn: error,
    trace: error,
    group,
    groupCollapsed: group,
    groupEnd: () => void (indent = indent.slice(2)),
    time: (label = "default") => void starts.set(label, performance.now()),
    timeLog,
    timeEnd: timeLog,
    count(label = "default") {
      counts.set(label, (counts.get(label) ?? 0) + 1);
      log("%s: %d", label, counts.get(label));
    },
    countReset: (label = "default") => void counts.delete(label),
    /** @type {(value: unknown, options?: object) => void} */
    dir: (value, options) => log(inspect(value, { customInspect: false, ...options })),
    /** @type {(data: unknown, keys?: string[]) => void} */
    table: (data, keys) => log(isObject(data) ? tableOf(data, keys) : data),
    /** @type {(holds: unknown, ...values: unknown[]) => void} */
    assert: (holds, ...values) => void (holds || error("Assertion failed", ...values)),
  };
}
