"use strict";
// Writes a kernel as one plain loop over its output, which V8 can run and Lateral can split.
// `this.thread.x` becomes a parameter, so that cells share nothing that changes.

const { madeHere } = require("../capture/capture");
const { memberName, memberOf, print, printChildren } = require("../capture/syntax");
const { RecentMap } = require("../recent-map");
const { CELL_GENERATOR, GENERATOR_KEYS, seededText } = require("./random");
const { indexingOf, isCell, parameterUses } = require("./sources");
const { nest } = require("./values");

/**
 * @typedef {import("../capture/syntax").Node} Node
 * @typedef {import("./sources").Source} Source
 * @typedef {object} Layout all that a program's text depends on, besides its sources
 * @property {number} rank of the output
 * @property {number[]} widths of each output's cells: 0 for a number, the length of a vector, or `ANY_WIDTH`
 * @property {"round" | "trunc" | undefined} colour how a graphical kernel makes bytes
 * @property {import("./passing").Form[]} forms how each port is passed
 * @property {boolean} isSeeded whether `Math.random` draws from the `$$stream` that the program is given
 */

/** The caller gives plain arrays for such outputs, and each gets numbers or `Float32Array`s. */
const ANY_WIDTH = -1;
/** @type {Record<string, (data: string, index: string) => string>} How each flat form is read. */
const READS = {
  flat: (data, index) => `${data}[${index}]`,
  channels: (data, index) => `(${data}[${index}] / 255)`,
  pixels: (data, index) => `$$pixel(${data}, 4 * ${index})`,
};
const PIXEL_READERS = `const $$pixel = (bytes, at) => {
    const pixel = [bytes[at] / 255, bytes[at + 1] / 255, bytes[at + 2] / 255, bytes[at + 3] / 255];
    pixel.r = pixel[0]; pixel.g = pixel[1]; pixel.b = pixel[2]; pixel.a = pixel[3];
    return pixel;
  };
  const $$pixelRows = (bytes, [height, width]) => Array.from({ length: height }, (_, y) =>
    Array.from({ length: width }, (_, x) => $$pixel(bytes, 4 * (y * width + x))));`;

const POSITION = "$$x, $$y, $$z, $$at";
/** @type {Record<string, Record<string, string>>} */
const CELL_NUMBERS = {
  thread: { x: "$$x", y: "$$y", z: "$$z" },
  output: { x: "$$width", y: "$$height", z: "$$depth" },
};
const COORDINATES = [
  "$$at, 0, 0",
  "$$at % $$width, ($$at / $$width) | 0, 0",
  "$$at % $$width, (($$at / $$width) | 0) % $$height, ($$at / ($$width * $$height)) | 0",
];

/** @param {number} count */
const upTo = (count) => [...Array(count).keys()];

class Writer {
  /** @type {Map<Node, () => string>} */
  #rewrites = new Map();

  /**
   * @param {import("./sources").Sources} sources
   * @param {import("./sources").Port[]} ports
   * @param {Layout} layout
   */
  constructor(sources, ports, layout) {
    this.sources = sources;
    this.ports = ports;
    this.layout = layout;
    /** @type {Map<Node, number>} The port that each node stands for. */
    this.portUses = new Map(ports.flatMap(({ uses }, i) => uses.map((use) => [use, i])));
  }

  /**
   * Prints a function with its `this` and its indexes rewritten.
   * @param {Source} source
   */
  #parts({ parsed }) {
    const { text, root, nodes } = parsed;
    /** @type {(node: Node) => string | undefined} */
    const replace = (node) => this.#rewrites.get(node)?.();
    const show = (/** @type {Node} */ node) => print(text, node, replace);
    const indexed = new Set(parameterUses(parsed).flat());
    for (const node of nodes) {
      if (isCell(node, root)) this.#rewriteCell(node, show);
      if (this.layout.isSeeded && this.sources.randomUses.has(node)) {
        this.#rewrites.set(node, () => seededText(node));
      }
      if (indexed.has(node) || this.portUses.has(node)) this.#rewriteIndexes(node, text, replace);
    }
    const body = root.expression ? `{ return (${show(root.body)}); }` : show(root.body);
    return { parameters: root.params.map(show).join(", "), body };
  }

  /**
   * @param {Node} cell
   * @param {(node: Node) => string} show
   */
  #rewriteCell(cell, show) {
    const member = memberOf(cell);
    const property = memberName(member) ?? "";
    const inner = member && memberOf(member);
    const number = CELL_NUMBERS[property]?.[memberName(inner) ?? ""];
    if (number) this.#rewrites.set(inner, () => number);
    else if (this.portUses.has(inner))
      this.#rewrites.set(inner, () => `$$in${this.portUses.get(inner)}`);
    else if (property === "color" && member.parent.callee === member) {
      const call = member.parent;
      this.#rewrites.set(call, () => `$$colour($$at, ${call.arguments.map(show).join(", ")})`);
    } else {
      const thread = "{ x: $$x, y: $$y, z: $$z }";
      this.#rewrites.set(cell, () => `$$self(${thread})`);
    }
  }

  /**
   * As on gpu.js's GPU back ends, an index loses its fraction.
   * @param {Node} use
   * @param {string} text
   * @param {(node: Node) => string | undefined} replace
   */
  #rewriteIndexes(use, text, replace) {
    const chain = indexingOf(use);
    const port = this.portUses.get(use) ?? -1;
    const indexes = chain.map((/** @type {Node} */ { property }) => property);
    const read = READS[this.layout.forms[port]];
    if (read) {
      this.#rewrites.set(chain.at(-1), () => {
        const ints = indexes.map((index) => `((${print(text, index, replace)}) | 0)`);
        const size = (/** @type {number} */ i) => `$$size${port}_${ints.length - i}`;
        // Wrapping spares compiled code a check for overflow at each step.
        const flat = ints.reduce((sum, int, i) => `(($$imul(${sum}, ${size(i)}) + ${int}) | 0)`);
        return read(`$$in${port}`, flat);
      });
      return;
    }
    for (const member of chain) {
      const { property } = member;
      const wrap = (/** @type {Node} */ node) =>
        node === property ? `$$whole((${print(text, node, replace)}))` : replace(node);
      this.#rewrites.set(member, () => printChildren(text, member, wrap));
    }
  }

  /** @param {Source} source */
  #expression(source) {
    const { id, generator } = source.parsed.root;
    const { parameters, body } = this.#parts(source);
    return `function${generator ? "*" : ""} ${id?.name ?? ""}(${parameters}) ${body}`;
  }

  /** @param {Source} helper */
  #helper(helper) {
    const { name, slot, parsed } = helper;
    if (slot === undefined) return `const ${name} = ${this.#expression(helper)};`;
    const hasRest = parsed.root.params.at(-1)?.type === "RestElement";
    const list = hasRest ? "...$$all" : upTo(parsed.root.params.length).map((i) => `$$a${i}`);
    const call = `(${this.#expression(helper)})(${list})`;
    return `const ${name} = (${list}) => { const $$v = ${call}; ${this.#store(slot)} return $$v; };`;
  }

  /**
   * Stores `$$v`. A value of another width is thrown, so that a program is written for that.
   * @param {number} slot
   */
  #store(slot) {
    const width = this.layout.widths[slot];
    if (width === ANY_WIDTH) {
      return `$$out${slot}[$$at] = typeof $$v === "object" ? Float32Array.from($$v) : $$v;`;
    }
    const misfit = width === 0 ? 'typeof $$v === "object"' : `$$v?.length !== ${width}`;
    const stores = upTo(width).map((k) => `$$out${slot}[$$at * ${width} + ${k}] = $$v[${k}];`);
    const report = `throw { $$slot: ${slot}, $$width: typeof $$v === "object" ? $$v?.length : 0 };`;
    return `if (${misfit}) ${report} ${stores.join(" ") || `$$out${slot}[$$at] = $$v;`}`;
  }

  /** The function for one cell, and its arguments after the position. */
  #cell() {
    const { kernel, helpers, needsClosures } = this.sources;
    const declarations = helpers.map((helper) => this.#helper(helper)).join("\n");
    const args = this.ports.flatMap(({ from }, i) => (from === "argument" ? [`$$in${i}`] : []));
    const { isSeeded } = this.layout;
    if (needsClosures || isSeeded) {
      const call = `(${this.#expression(kernel)})(${args})`;
      const body = `${isSeeded ? CELL_GENERATOR : ""} ${declarations} return ${call};`;
      const text = `const $$cell = (${POSITION}) => { ${body} };`;
      return { text, args: [] };
    }
    const { parameters, body } = this.#parts(kernel);
    return {
      text: `${declarations}\nconst $$cell = (${POSITION}, ${parameters}) => ${body};`,
      args,
    };
  }

  /**
   * @param {import("./sources").Port} port
   * @param {number} i
   */
  #declarePort({ from, key, indexes = 0 }, i) {
    const form = this.layout.forms[i];
    const name = from === "variable" ? key : `$$in${i}`;
    const makeRows = form === "rows" ? `(${nest})` : form === "pixel rows" && "$$pixelRows";
    const value = makeRows ? `${makeRows}($$data${i}, $$shape${i})` : `$$data${i}`;
    const sizes = upTo(form in READS ? indexes - 1 : 0).map(
      (k) => `const $$size${i}_${k + 1} = $$shape${i}[$$shape${i}.length - ${k + 1}] ?? 1;`,
    );
    return `const ${name} = ${value}; ${sizes.join(" ")}`;
  }

  #colour() {
    const { colour } = this.layout;
    if (!colour) return 'throw new TypeError("this.color needs a graphical kernel");';
    const stores = ["r", "g", "b", "a"].map(
      (channel, k) => `$$out0[4 * at + ${k}] = Math.${colour}(255 * ${channel});`,
    );
    const spread = 'if (typeof r === "object") { a = r[3] ?? 1; b = r[2]; g = r[1]; r = r[0]; }';
    return `${spread} ${stores.join(" ")}`;
  }

  text() {
    const { rank, widths, colour, forms, isSeeded } = this.layout;
    const cell = this.#cell();
    const parameters = this.ports.map((_, i) => `$$data${i}, $$shape${i}`);
    const outputs = widths.map((width, slot) => {
      const type = colour && slot === 0 ? "Uint8ClampedArray" : "Float32Array";
      const length = `$$width * $$height * $$depth * ${colour && slot === 0 ? 4 : width || 1}`;
      return `const $$out${slot} = $$outs?.[${slot}] ?? new ${type}(${length});`;
    });
    const constants = this.ports.flatMap(({ from, key }, i) =>
      from === "constant" ? [`[${JSON.stringify(key)}]: $$in${i}`] : [],
    );
    // The user's names get a block of their own, so that they cannot hide the built-ins used here.
    return `function kernel($$from, $$to, $$outs, $$width, $$height, $$depth, $$stream, ${parameters}) {
      "use strict";
      const $$imul = Math.imul;
      const $$whole = (index) => (typeof index === "number" ? Math.trunc(index) : index);
      ${forms.some((form) => form.startsWith("pixel")) ? PIXEL_READERS : ""}
      ${isSeeded ? GENERATOR_KEYS : ""}
      ${outputs.join("\n")}
      const $$colour = (at, r, g, b, a = 1) => { ${this.#colour()} };
      {
        ${this.ports.map((port, i) => this.#declarePort(port, i)).join("\n")}
        const $$self = (thread) =>
          ({ thread, output: { x: $$width, y: $$height, z: $$depth }, constants: { ${constants} } });
        ${cell.text}
        for (let $$at = $$from; $$at < $$to; $$at++) {
          const $$v = $$cell(${COORDINATES[rank - 1]}, $$at, ${cell.args});
          ${colour ? "" : this.#store(0)}
        }
      }
      return [${widths.map((_, slot) => `$$out${slot}`)}];
    }`;
  }
}

/** @type {RecentMap<string, Function>} */
const programs = new RecentMap();

/**
 * @param {import("./sources").Sources} sources
 * @param {import("./sources").Port[]} ports
 * @param {Layout} layout
 * @returns {Function} a part of a range, as `schedule.js` describes it
 */
function writeProgram(sources, ports, layout) {
  const text = new Writer(sources, ports, layout).text();
  return programs.obtain(text, () => {
    const program = new Function(`return ${text}`)();
    madeHere.set(program, { variables: {}, mayWrite: sources.mayWrite });
    return program;
  });
}

module.exports = { ANY_WIDTH, writeProgram };
