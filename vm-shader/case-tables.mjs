#!/usr/bin/env node
// Writes `builtins/string/case-tables.js` from the Unicode tables of the node that runs it.

import assert from "node:assert";
import { writeFileSync } from "node:fs";

// `builtins/string/case.js` gives these their meanings.
const EVERY_OTHER = 0x8000;
const FIRST_EXPANSION = 0x8001;
const EXPANSIONS_END = 0x8100;
const EXPANSION_UNITS = 3;

const characters = Array.from({ length: 0x110000 }, (_, point) => String.fromCodePoint(point));
const expansions = [];

/** @param {string} mapped @param {number} point */
function mappingValue(mapped, point) {
  if ([...mapped].length > 1) {
    assert(point <= 0xffff && mapped.length <= EXPANSION_UNITS);
    const units = Array.from({ length: EXPANSION_UNITS }, (_, i) => mapped.charCodeAt(i) || 0);
    return FIRST_EXPANSION + expansions.push(units) - 1;
  }
  const distance = (mapped.codePointAt(0) - point) & 0xffff;
  assert(mapped.codePointAt(0) >> 16 === point >> 16);
  assert(distance < EVERY_OTHER || distance >= EXPANSIONS_END);
  return distance;
}

/**
 * @param {number[]} values One for each code point.
 * @param {number} [step] The value that may alternate with zero.
 */
function runsOf(values, step) {
  const runs = [];
  for (let start = 0, end; start < values.length; start = end) {
    end = start;
    while (end < values.length && values[end] === ((end - start) % 2 ? 0 : step)) end++;
    const alternates = end - start > 2;
    if (!alternates) for (end = start; values[end] === values[start];) end++;
    runs.push([start >> 16, start & 0xffff, alternates ? EVERY_OTHER : values[start]]);
  }
  return runs;
}

/** @param {string} name @param {number[][]} rows */
function declaration(name, rows) {
  const hex = (unit, count) => unit.toString(16).padStart(count, "0");
  const escape = (unit) => (unit < 256 ? `\\x${hex(unit, 2)}` : `\\u${hex(unit, 4)}`);
  const text = rows.flat().map(escape).join("");
  return `const ${name} =\n  "${text.match(/.{1,95}(?=\\|$)/g).join("\\\n")}";\n`;
}

const mapped = (convert) => characters.map((text, point) => mappingValue(convert(text), point));
const role = (text) => (/\p{Case_Ignorable}/u.test(text) ? 2 : Number(/\p{Cased}/u.test(text)));
const lower = mapped((text) => text.toLowerCase());
const upper = mapped((text) => text.toUpperCase());
assert(FIRST_EXPANSION + expansions.length <= EXPANSIONS_END);

const parts = [
  `// Written by \`vm-shader/case-tables.mjs\` for Unicode ${process.versions.unicode}. \`case.js\` reads it.\n`,
  declaration("LOWER_CASE_RUNS", runsOf(lower, 1)),
  declaration("UPPER_CASE_RUNS", runsOf(upper, 0xffff)),
  declaration("CASE_EXPANSIONS", expansions),
  declaration("CASE_ROLE_RUNS", runsOf(characters.map(role))),
];
writeFileSync(new URL("builtins/string/case-tables.js", import.meta.url), parts.join("\n"));
