// `performance.mark`, `performance.measure`, and the entries that they make.
"use strict";

const { inspect } = require("./engine");
const errors = require("./errors");
const { structuredClone } = require("./structured-clone");

const { DOMException, requireType, throwArgumentValue, throwCoded, throwUnsupported } = errors;

// The moments of node's own start and end, which count as marks.
const MILESTONES = "bootstrapComplete environment loopExit loopStart nodeStart v8Start".split(" ");
// Only this file can pass it to a constructor.
const PERMIT = Symbol();

const entries = { mark: [], measure: [] };
const markTimes = new Map();

function requireArgument(values, name) {
  if (values.length > 0) return values[0];
  throwCoded(TypeError, "ERR_MISSING_ARGS", `The "${name}" argument must be specified`);
}

function requireTimestamp(time) {
  if (!(time < 0)) return time;
  throwCoded(TypeError, "ERR_PERFORMANCE_INVALID_TIMESTAMP", `${time} is not a valid timestamp`);
}

class PerformanceEntry {
  #fields;

  constructor(permit = undefined, fields = undefined) {
    if (permit !== PERMIT) throwCoded(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
    this.#fields = { ...fields, detail: structuredClone(fields.detail ?? null) };
  }

  get name() {
    return this.#fields.name;
  }

  get entryType() {
    return this.#fields.entryType;
  }

  get startTime() {
    return this.#fields.startTime;
  }

  get duration() {
    return this.#fields.duration;
  }

  get detail() {
    return this.#fields.detail;
  }

  toJSON() {
    return { ...this.#fields };
  }

  [Symbol.for("nodejs.util.inspect.custom")](depth, options) {
    if (depth < 0) return this;
    const inner = { ...options, depth: options.depth === null ? null : options.depth - 1 };
    return `${this.constructor.name} ${inspect(this.toJSON(), inner)}`;
  }
}

class PerformanceMark extends PerformanceEntry {
  constructor(...values) {
    const [name, options] = [`${requireArgument(values, "name")}`, values[1] ?? {}];
    if (MILESTONES.includes(name)) throwArgumentValue("name", name);
    const given = requireType(options, "options", "object").startTime ?? performance.now();
    const startTime = requireTimestamp(requireType(given, "startTime", "number"));
    super(PERMIT, { name, entryType: "mark", startTime, duration: 0, detail: options.detail });
    markTimes.set(name, startTime);
  }
}

class PerformanceMeasure extends PerformanceEntry {}

for (const { prototype, name } of [PerformanceMark, PerformanceMeasure]) {
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}

function timeOf(mark) {
  if (typeof mark === "number") return requireTimestamp(mark);
  const name = `${mark}`;
  if (MILESTONES.includes(name)) throwUnsupported(`the performance mark "${name}"`);
  if (markTimes.has(name)) return markTimes.get(name);
  throw new DOMException(`The "${name}" performance mark has not been set`, "SyntaxError");
}

function throwBadMeasure(message) {
  throwCoded(TypeError, "ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS", message);
}

// Gives a measure's start and end.
function spanOf(from, endMark) {
  const { start, end, duration } = typeof from === "object" ? (from ?? {}) : {};
  if (start === undefined && end === undefined) {
    const last = endMark === undefined ? performance.now() : timeOf(endMark);
    return [typeof from === "string" ? timeOf(from) : 0, last];
  }
  if (endMark !== undefined) throwBadMeasure("endMark must not be specified");
  if (duration === undefined) {
    const last = end === undefined ? performance.now() : timeOf(end);
    return [start === undefined ? 0 : timeOf(start), last];
  }
  if (end === undefined) return [timeOf(start), timeOf(start) + timeOf(duration)];
  if (start === undefined) return [timeOf(end) - timeOf(duration), timeOf(end)];
  throwBadMeasure("Must not have options.start, options.end, and options.duration specified");
}

function keep(entry) {
  entries[entry.entryType].push(entry);
  return entry;
}

function measure(...values) {
  const name = requireType(requireArgument(values, "name"), "name", "string");
  const [startTime, end] = spanOf(values[1], values[2]);
  const fields = { name, entryType: "measure", startTime, duration: end - startTime };
  return keep(new PerformanceMeasure(PERMIT, { ...fields, detail: values[1]?.detail }));
}

function clear(type, name) {
  entries[type] = name === undefined ? [] : entries[type].filter((it) => it.name !== `${name}`);
}

function clearMarks(name) {
  if (name === undefined) markTimes.clear();
  else markTimes.delete(`${name}`);
  clear("mark", name);
}

// In order of time. A name or a type that is `undefined` stands for any.
function find(name, type) {
  const isWanted = (it) => (name ?? it.name) === it.name && (type ?? it.entryType) === it.entryType;
  const found = [...entries.mark, ...entries.measure].filter(isWanted);
  return found.sort((a, b) => a.startTime - b.startTime);
}

module.exports = {
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  clearMarks,
  clearMeasures: (name) => clear("measure", name),
  getEntries: () => find(),
  getEntriesByName: (...values) =>
    find(`${requireArgument(values, "name")}`, values[1]?.toString()),
  getEntriesByType: (...values) => find(undefined, `${requireArgument(values, "type")}`),
  mark: (...values) => keep(new PerformanceMark(...values)),
  measure,
};
