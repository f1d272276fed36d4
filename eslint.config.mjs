import { readFileSync } from "node:fs";
import js from "@eslint/js";
import globals from "globals";

const read = (path) => readFileSync(new URL(`vm-shader/${path}`, import.meta.url), "utf8");
const namesIn = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match[1]);
const allSetTo = (value, names) => Object.fromEntries(names.map((name) => [name, value]));
const opcodeConstant = (name) => "OP" + name.replace(/[A-Z]/g, "_$&").toUpperCase();

const dialect = {
  ...allSetTo("off", Object.keys(globals.builtin)),
  ...allSetTo("readonly", [
    ...namesIn(read("src/layout.rs") + read("src/lane.rs"), /^ +([A-Z][A-Z\d_]*) = /gm),
    ...namesIn(read("src/opcodes.rs"), /^ {4}([A-Z]\w*): [A-Z]/gm).map(opcodeConstant),
    ...namesIn(read("src/opcodes.rs"), /as "(\w+)"/g),
    ...["undefined", "NaN", "Infinity", "__call", "__construct", "__hole", "__host"],
  ]),
};

const builtIns = namesIn(read("builtins/order.txt"), /^([^#\s]+)/gm).map((file) => {
  const source = read(`builtins/${file}`);
  const declared = {
    ...allSetTo("readonly", namesIn(source, /^(?:function|const|var) (\w+)/gm)),
    ...allSetTo("writable", namesIn(source, /^let (\w+)/gm)),
  };
  return { path: `vm-shader/builtins/${file}`, declared };
});

// The built-ins are one script. Each file gets the top-level names of the others as its globals, so
// `no-undef` finds a name that no file declares, and `no-redeclare` one that two files do.
function builtInScope(file) {
  const others = builtIns.filter((other) => other !== file).map((other) => other.declared);
  return {
    files: [file.path],
    languageOptions: { sourceType: "script", globals: Object.assign({}, dialect, ...others) },
  };
}

export default [
  { ignores: ["target/", ".tools/", "node/browser/{wasm,dist}/", "playground/dist/"] },
  js.configs.recommended,
  {
    files: ["**/*.mjs"],
    languageOptions: { globals: globals.nodeBuiltin },
  },
  ...builtIns.map(builtInScope),
  {
    files: ["vm-shader/builtins/**/*.js"],
    rules: {
      // A parameter may be there only to give a function its `length`.
      "no-unused-vars": ["error", { vars: "local", args: "none" }],
      // `splittable:` is a mark for the compiler.
      "no-unused-labels": "off",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
    },
  },
  {
    files: ["vm-shader/builtins/node/*.js", "node/**/*.js", "benches/{cluster,node}/**/*.js"],
    languageOptions: { sourceType: "commonjs", globals: globals.node },
  },
  {
    files: ["node/browser/**/*.js"],
    languageOptions: { sourceType: "module", globals: globals.browser },
  },
  {
    files: ["playground/**/*.{js,cjs}"],
    languageOptions: {
      globals: { ...globals.browser, ...globals.node, EXAMPLE_TEXTS: false, PICTURE_MODULE: false },
    },
    rules: { "no-unused-vars": ["error", { argsIgnorePattern: "^_" }] },
  },
  {
    files: [
      "benches/{,growth/,real/*/,scaling/,workloads/}*.js",
      "examples/**/*.js",
      "tests/**/*.{js,cjs}",
    ],
    languageOptions: { sourceType: "commonjs", globals: globals.node },
    rules: { "no-unused-vars": ["error", { args: "none" }] },
  },
  {
    // These run in a page or a worker, wholly or in part.
    files: ["benches/browser/*.{js,mjs}", "tests/browser/engine/*.{js,mjs}"],
    languageOptions: { sourceType: "module", globals: globals.browser },
  },
  {
    // These scripts do odd things on purpose, to see that Lateral does as node does.
    files: ["tests/**/*.js"],
    rules: allSetTo("off", [
      "no-control-regex",
      "no-fallthrough",
      "no-loss-of-precision",
      "no-new-native-nonconstructor",
      "no-prototype-builtins",
      "no-sparse-arrays",
      "no-unsafe-finally",
      "no-unused-private-class-members",
      "no-unused-vars",
      "use-isnan",
    ]),
  },
  {
    // Breaking the language's rules is what these are for.
    files: ["tests/scripts/{language,modules}/**/*.{js,mjs}"],
    rules: allSetTo("off", Object.keys(js.configs.recommended.rules)),
  },
];
