"use strict";
// How the main loop of each real job is handed over. An edit replaces the text from its first string
// to the end of its second, or just its first. `MAP` is `lateral.map`, or a map on piscina's threads.
// Where the loop is inside a package, only `lateral.auto` can reach it.

/** @typedef {[old: string, text: string] | [from: string, to: string, text: string]} Edit */

/** @type {(list: string) => Edit} */
const mapOver = (list) => [`= ${list}.map(`, `= MAP(${list}, `];

/** @type {Record<string, { both?: Edit[], lateral?: Edit[], piscina?: Edit[] }>} */
module.exports = {
  "numeric/culori-match.mjs": { both: [mapOver("products")] },
  "numeric/force-layout.mjs": {
    lateral: [
      ["simulation.tick(ticks)", "for (let i = 0; i < ticks; i++) lateral.auto(simulation.tick)()"],
    ],
  },
  "numeric/forest-classify.js": {
    lateral: [
      ["const forest =", "const predicted = lateral.auto(() => { const forest ="],
      ["const predicted = forest.predict(test.x);", "return forest.predict(test.x); })();"],
    ],
  },
  "numeric/glur-blur.mjs": {
    lateral: [["  blurRGBA(", "  lateral.auto(blurRGBA)("]],
    piscina: [
      ["for (const radius of [", "]) {", "const lines = MAP([1, 2, 4, 8, 16, 32], (radius) => {"],
      [
        "console.log(radius",
        "\n}",
        `return [radius, hash, Array.from(copy.subarray(4000, 4004))]; });
        for (const line of lines) console.log(...line);`,
      ],
    ],
  },
  "numeric/kmeans-segments.mjs": { lateral: [["= kmeans(", "= lateral.auto(kmeans)("]] },
  "numeric/mathjs-surface.js": {
    both: [
      [
        "for (let i = 0; i < size; i++) {",
        "const rows = MAP([...Array(size).keys()], (i) => { const values = [], slopes = [];",
      ],
      [
        "  }\n}\n",
        `} return [values, slopes]; });
        for (const row of rows) { values.push(...row[0]); slopes.push(...row[1]); }\n`,
      ],
    ],
  },
  "numeric/matrix-ridge.js": {
    lateral: [["Xt.mmul(X)", "new Matrix(lateral.auto(() => Xt.mmul(X).to2DArray())())"]],
  },
  "numeric/pixelmatch-diff.mjs": {
    lateral: [["= pixelmatch(", "= lateral.auto(pixelmatch)("]],
    piscina: [
      [
        "for (const threshold of [",
        "]) {",
        "const lines = MAP([0.01, 0.05, 0.1, 0.2, 0.4], (threshold) => {",
      ],
      ["console.log(`threshold", "return (`threshold"],
      ["${hash}`);\n}", '${hash}`); }); console.log(lines.join("\\n"));'],
    ],
  },
  "numeric/proj4-reproject.js": { both: [mapOver("points"), mapOver("projected")] },
  "numeric/simplex-terrain.js": {
    lateral: [
      ["for (let y = 0;", "lateral.auto(() => { for (let y = 0;"],
      ["let land", "})();\nlet land"],
    ],
    piscina: [
      [
        "for (let y = 0;",
        "let land",
        `const rows = MAP([...Array(size).keys()], (y) =>
          new Float32Array(size).map((_, x) => fbm(x / size, y / size)));
        rows.forEach((row, y) => heights.set(row, y * size));
        let land`,
      ],
    ],
  },
  "dynamic/diff-revisions.js": {
    both: [
      [
        "for (const { name, before, after } of files) {",
        "const made = MAP(files, ({ name, before, after }) => {",
      ],
      [
        "if (applyPatch(",
        "verified++;",
        `return { patch, applies: applyPatch(before, patch) === after }; });
        for (const { patch, applies } of made) { if (applies) verified++;`,
      ],
    ],
  },
  "dynamic/fuzzy-products.js": {
    both: [
      ["const matches = [];", "of queries) {", "const matches = MAP(queries, (query) => {"],
      ["matches.push(", "return ("],
      ["toFixed(5) });\n}", "toFixed(5) }); });"],
    ],
  },
  "dynamic/gzip-logs.js": {
    both: [
      ["for (let i = 0; i < logs.length; i++) {", "const made = MAP([...logs.keys()], (i) => {"],
      ["  raw +=", "return gz; });\nfor (const [i, gz] of made.entries()) { raw +="],
    ],
  },
  "dynamic/lint-configs.js": {
    both: [
      [
        "for (const text of manifests) {",
        "const checked = MAP(manifests, (text) => { const problems = [];",
      ],
      ["containers += config.containers.length;", ""],
      [
        "${e.message}`));\n}",
        `\${e.message}\`)); return [config.containers.length, ...problems]; });
        for (const [count, ...found] of checked) { containers += count; problems.push(...found); }`,
      ],
    ],
  },
  "dynamic/markdown-site.mjs": {
    // Each use of a handlebars layout leaves new functions in it, which cannot come back to V8.
    lateral: [
      [
        "const pages =",
        "const html = MAP(posts, (post) => marked.parse(post.body));\nconst pages =",
      ],
      ["(post) => layout(", "post.body)", "(post, i) => layout({ ...post, html: html[i]"],
    ],
    piscina: [mapOver("posts")],
  },
  "dynamic/poker-equity.js": {
    both: [
      ["for (const board of boards) {", "const showdowns = MAP(boards, (board) => {"],
      [
        "for (const w of winners)",
        "+ 1;",
        `return [winners[0].name, ...winners.map((w) => hands.indexOf(w))]; });
        for (const [name, ...seats] of showdowns) {
          for (const seat of seats) wins[seat] += 1 / seats.length;
          winningHands[name] = (winningHands[name] || 0) + 1;`,
      ],
    ],
  },
  "dynamic/spellcheck.js": { both: [mapOver("typos")] },
  "dynamic/stem-phonetic.mjs": { both: [mapOver("documents")] },
};
