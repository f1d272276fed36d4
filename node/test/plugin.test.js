"use strict";
// The bundler plugin's rewriting, and the reading of its notes. `tests/browser/` has them in a page.

const assert = require("node:assert/strict");
const { mkdtempSync, rmSync, writeFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const esbuild = require("esbuild");

const NOTE_URL = String(pathToFileURL(join(__dirname, "../plugin/note.mjs")));
const folder = mkdtempSync(join(tmpdir(), "lateral-plugin-"));
let annotate, plugin, notes;

before(async () => {
  ({ annotate } = await import("../plugin/annotate.mjs"));
  plugin = (await import("../plugin/index.mjs")).default;
  notes = await import("../browser/notes.js");
});
after(() => rmSync(folder, { recursive: true }));

const load = (text) => import(`data:text/javascript,${encodeURIComponent(text)}`);
const loadNoted = (text) => load(String(annotate(text, NOTE_URL)));

function variablesOf(fn) {
  const handles = [...(notes.notedVariables(fn) ?? [])];
  return Object.fromEntries(handles.map(([name, { get }]) => [name, get()]));
}

test("every form of function notes its outer variables, and no global", async () => {
  const module = await loadNoted(`
    const [a, b] = [1, 2];
    export const arrow = (x) => Math.abs(x) + a;
    export function declared() { return declared && b; }
    export const make = (c) => function () { return a + c; };
    export const object = { method() { return a; }, get got() { return a; }, arrow };
    export class Shape { area() { return b; } static unit() { return new Shape(); } own = () => this; }
    export function nested() { return early; function early() { return a; } }
    export default function () { return b; }`);
  const { arrow, declared, make, object, Shape, nested } = module;
  assert.deepEqual(variablesOf(arrow), { a: 1 });
  assert.deepEqual(variablesOf(declared), { b: 2 });
  assert.deepEqual([make(3), make(4)].map(variablesOf), [
    { a: 1, c: 3 },
    { a: 1, c: 4 },
  ]);
  assert.deepEqual(variablesOf(object.method), { a: 1 });
  assert.deepEqual(variablesOf(Object.getOwnPropertyDescriptor(object, "got").get), { a: 1 });
  for (const fn of [Shape, Shape.unit, Shape.prototype.area]) {
    assert.deepEqual(variablesOf(fn), { b: 2, Shape });
  }
  const shape = new Shape();
  assert.equal(variablesOf(shape.own).this, shape);
  assert.deepEqual(variablesOf(nested()), { a: 1 });
  assert.deepEqual(variablesOf(module.default), { b: 2 });
});

test("a note assigns what its function assigns, and reads private fields", async () => {
  const { count, read, Child } = await loadNoted(`
    let total = 0;
    export const count = () => total++, read = () => total;
    class Parent { #x = 1; }
    export class Child extends Parent { #x = 2; static #y = 3; get x() { return this.#x; } }`);
  notes.notedVariables(count).get("total").set(7);
  assert.equal(read(), 7);
  const child = new Child();
  const valuesOf = (node) => notes.notedFields(node).map(([get]) => get(node));
  assert.deepEqual([valuesOf(child), valuesOf(Child)], [[1, 2], [3]]);
  notes.notedFields(child)[1][1](child, 5);
  assert.equal(child.x, 5);
});

test("a stranger that replaces a method does not get its note", async () => {
  const { objects, stranger } = await loadNoted(`
    const k = 1, other = () => k;
    export const stranger = Object.freeze(new Function("return k"));
    export const objects = [{ f() { return k; }, ...{ f: stranger } }, { f() { return k; }, f: stranger }];`);
  assert.ok(objects.every(({ f }) => f === stranger));
  assert.equal(notes.notedVariables(stranger), undefined);
});

test("a rewritten module does what it did, on the same lines", async () => {
  const text = `#!/usr/bin/env node\r
    "use strict"
    const k = 2, log = []
    const plain = () => { return k }
    [1].forEach((x) => log.push(x + k))
    let later, curried; later ??= () => k
    if (k) curried = a => b => { return a + b + k }
    else curried = null
    for (let f = () => k; log.length < 2; ) log.push(f())
    const { picked = () => k } = {}, made = new function () { this.é = k }
    class Named { field = () => { return k }
      ["other"] = 1; #secret = () => k; secret = this.#secret.name; [k] = () => k }
    function* twice() { "use strict"; yield()=>k } function same() { function f() { return k } function f() { return log.length } return f() }
    const object = { a: () => k, [k]: () => k, *[Symbol.iterator]() { yield k }, 1n() { return k } }
    const line = /(\\d+):\\d+\\)?$/.exec(new Error().stack.split("\\n")[1])[1]
    export default function* () { yield k }
    export const seen = [log, made.é, curried(1)(2), [...object], twice().next().value(), same(), line,
      new Named().secret, [plain, later, picked, new Named().field, new Named()[2], object.a, object[2]].map((it) => it.name),
      Reflect.ownKeys(plain), Reflect.ownKeys(Named)]`;
  const [original, noted] = [await load(text), await loadNoted(text)];
  assert.deepEqual(noted.seen, original.seen);
  assert.deepEqual([noted.default.name, ...noted.default()], ["default", 2]);
});

test("what needs no notes is left alone", () => {
  for (const text of [
    "export const f = (x) => Math.sqrt(x); export function g(n) { return g(n); }",
    "const k = 1; module.exports = () => k; // no import",
  ]) {
    assert.equal(annotate(text, NOTE_URL), undefined);
  }
});

test("notes follow a bundler's renaming, and can be taken out of a function's text", async () => {
  writeFileSync(
    join(folder, "other.js"),
    "export let factor = 3; export const grow = () => factor++;",
  );
  writeFileSync(
    join(folder, "main.js"),
    `import * as other from "./other.js";
    import { factor as renamed } from "./other.js";
    const table = [1, 2];
    other.grow();
    export function total(x) {
      function inner(y) { return y * x + other.factor; }
      return table.map((it) => inner(it) + renamed).concat({ m() { return x; } }.m());
    }`,
  );
  for (const minify of [false, true]) {
    const entryPoints = [join(folder, "main.js")];
    const settings = { bundle: true, format: "esm", write: false, plugins: [plugin.esbuild()] };
    const { outputFiles } = await esbuild.build({ ...settings, entryPoints, minify });
    const { total } = await load(outputFiles[0].text);
    const [variables, text] = [variablesOf(total), notes.withoutNotes(String(total))];
    assert.doesNotMatch(text, /lateral/);
    const copy = new Function(...Object.keys(variables), `return ${text}`);
    assert.deepEqual(copy(...Object.values(variables))(5), [13, 18, 5]);
  }
});
