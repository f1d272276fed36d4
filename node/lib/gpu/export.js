"use strict";
// A kernel as text that runs without this package, and as JSON that `createKernel` takes back.

const { sourceOf } = require("../capture/built-ins");
const { ANY_WIDTH, writeProgram } = require("./program");
const { streamOf } = require("./random");
const { readSource } = require("./sources");
const { Input, Texture, input, isList } = require("./values");

/**
 * @typedef {import("./runner").Runner} Runner
 * @typedef {import("./sources").Added} Added
 * @typedef {object} Exported what the text of a kernel holds, besides its program and constants
 * @property {number[]} output
 * @property {{ from: string, key: any, indexes: number | undefined }[]} ports
 * @property {string[] | undefined} keys of a kernel map
 * @property {number[] | undefined} stream
 */

const JSON_FORMAT = "lateral-js kernel 1";
const SAVED_SETTINGS = ["output", "pipeline", "immutable", "graphical", "asyncMode", "randomSeed"];

/**
 * An expression for a constant, which may call `input`. JSON would lose `NaN` and typed arrays.
 * @param {any} value
 * @param {string} path
 * @returns {string}
 */
function literal(value, path) {
  if (value instanceof Texture && !value.holdsPixels) return literal(value.toArray(), path);
  if (value instanceof Input) return `input(${literal(value.value, path)}, [${value.size}])`;
  if (Object.is(value, -0)) return "-0";
  if (typeof value === "string") return JSON.stringify(value);
  if (value === null || /number|boolean|undefined/.test(typeof value)) return String(value);
  if (isList(value)) {
    const items = `[${Array.from(value, (it) => literal(it, path))}]`;
    return Array.isArray(value) ? items : `new ${value[Symbol.toStringTag]}(${items})`;
  }
  if (typeof value !== "object" || value.constructor?.name !== "Object") {
    throw new TypeError(`A kernel cannot be exported with the value of ${path}`);
  }
  const entries = Object.entries(value).map(
    ([key, it]) => `[${JSON.stringify(key)}]: ${literal(it, `${path}.${key}`)}`,
  );
  return `{ ${entries} }`;
}

/**
 * The text of the kernel's constants. They and its code must be all that it needs.
 * @param {Runner} runner
 */
function constantsText(runner) {
  const [captured] = Object.keys(runner.sources().readVariables());
  if (captured !== undefined) {
    throw new TypeError(`A kernel that captures \`${captured}\` cannot be exported`);
  }
  return literal({ ...runner.kernel.constants }, "constants");
}

/**
 * Makes a kernel of an exported program. It is exported as text too, so it captures nothing.
 * @param {Function} program
 * @param {Exported} exported
 * @param {object} constants
 */
function standAlone(program, { output, ports, keys, stream }, constants) {
  /** @type {(cells: any, sizes: number[]) => any} Groups the cells by each size in turn. */
  const group = (cells, sizes) =>
    sizes.reduce((items, size) => {
      const length = items.length / size;
      return Array.from({ length }, (_, i) => items.slice(i * size, (i + 1) * size));
    }, cells);
  /** @type {(given: any, indexes?: number) => unknown} */
  const unwrap = (given, indexes) => {
    if (given?.value && Array.isArray(given.size)) {
      return group(given.value, given.size.slice(0, (indexes ?? given.size.length) - 1));
    }
    return typeof given?.toArray === "function" ? given.toArray() : given;
  };
  return (/** @type {unknown[]} */ ...args) => {
    const [width, height = 1, depth = 1] = output;
    const count = width * height * depth;
    const inputs = ports.flatMap(({ from, key, indexes }) => [
      unwrap(Reflect.get(from === "argument" ? args : constants, key), indexes),
      undefined,
    ]);
    const outs = ["result", ...(keys ?? [])].map(() => new Array(count).fill(0));
    program(0, count, outs, width, height, depth, stream, ...inputs);
    if (stream) stream[2]++;
    const [result, ...others] = outs.map((cells) => {
      const length = cells.find((cell) => typeof cell === "object")?.length;
      const all = length
        ? cells.map((it) => it || new Float32Array(length))
        : new Float32Array(cells);
      return group(all, output.slice(0, -1));
    });
    return keys
      ? { result, ...Object.fromEntries(keys.map((key, i) => [key, others[i]])) }
      : result;
  };
}

/**
 * The text of a function that takes `{ constants }`, and gives a kernel in plain JavaScript.
 * @param {Runner} runner
 * @param {number} argumentCount the least number of arguments that it should take
 */
function toText(runner, argumentCount) {
  runner.build();
  const { output, graphical, constants, randomSeed } = runner.kernel;
  if (graphical) throw new TypeError("A graphical kernel cannot be exported as text");
  const saved = constantsText(runner);
  const sources = runner.sources();
  const count = Math.max(argumentCount, sources.kernel.parsed.root.params.length);
  const ports = sources.ports(count, Object.keys(constants ?? {}));
  const stream = streamOf(randomSeed, 0);
  const program = writeProgram(sources, ports, {
    rank: output.length,
    widths: runner.widths.map(() => ANY_WIDTH),
    colour: undefined,
    forms: ports.map(() => "plain"),
    isSeeded: stream !== undefined,
  });
  /** @type {Exported} */
  const exported = {
    output,
    ports: ports.map(({ from, key, indexes }) => ({ from, key, indexes })),
    keys: runner.mapped?.map(([key]) => key),
    stream,
  };
  return `function (settings) {
    const constants = ((input) => (${saved}))((value, size) => ({ value, size }));
    return (${standAlone})(${program}, ${JSON.stringify(exported)}, { ...constants, ...settings?.constants });
  }`;
}

/** @param {Runner} runner */
function toJSON(runner) {
  const { kernel } = runner;
  const constants = constantsText(runner);
  /** @type {(code: import("./sources").Code) => string} */
  const textOf = (code) => (typeof code === "string" ? code : sourceOf(code));
  /** @type {(added: Added) => Added} An arrow's name is not in its text. */
  const save = ({ name, source }) => ({
    name: name ?? (typeof source === "function" ? readSource({ source }).name : undefined),
    source: textOf(source),
  });
  return {
    format: JSON_FORMAT,
    source: textOf(kernel.source),
    constants,
    settings: {
      ...Object.fromEntries(SAVED_SETTINGS.map((name) => [name, kernel[name]])),
      functions: runner.added().map(save),
    },
    mapped: runner.mapped?.map(([key, added]) => [key, save(added)]),
  };
}

/**
 * @param {any} json what `toJSON` gave. It is code, so it must be trusted as a kernel's text is
 * @returns {{ source: string, settings: object, mapped: [string, Added][] | undefined }}
 */
function fromJSON(json) {
  if (json?.format !== JSON_FORMAT) {
    throw new TypeError("A kernel must be a function, its text, or JSON that lateral-js has made");
  }
  const constants = new Function("input", `return ${json.constants}`)(input);
  return { source: json.source, settings: { ...json.settings, constants }, mapped: json.mapped };
}

module.exports = { fromJSON, toJSON, toText };
