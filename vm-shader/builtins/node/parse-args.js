// `util.parseArgs`.
"use strict";

const { refuseOptions, throwCoded } = require("./errors");

const looksLikeOption = (text) => text.length > 1 && text.startsWith("-");

function refuse(code, message) {
  throwCoded(TypeError, "ERR_PARSE_ARGS_" + code, message);
}

// Takes one option off the front of `rest`, but not a value that is a word of its own.
function takeOption(rest, options) {
  const word = rest.shift();
  if (word.startsWith("--")) {
    const equals = word.indexOf("=", 3);
    const written = equals < 0 ? word : word.slice(0, equals);
    return {
      written,
      name: written.slice(2),
      value: equals < 0 ? undefined : word.slice(equals + 1),
    };
  }
  const name = Object.keys(options).find((key) => options[key].short === word[1]) ?? word[1];
  const option = { written: word.slice(0, 2), name, value: undefined };
  if (word.length > 2 && options[name]?.type === "string") option.value = word.slice(2);
  else if (word.length > 2) rest.unshift("-" + word.slice(2));
  return option;
}

function checkOption({ written, name, value }, known, takesPositionals) {
  if (known === undefined) {
    const hint =
      ". To specify a positional argument starting with a '-', place it at the end of the " +
      `command after '--', as in '-- ${JSON.stringify(written)}`;
    refuse("UNKNOWN_OPTION", `Unknown option '${written}'${takesPositionals ? hint : ""}`);
  }
  const title = `${known.short ? `-${known.short}, ` : ""}--${name}`;
  if (known.type === "string" && value === undefined) {
    refuse("INVALID_OPTION_VALUE", `Option '${title} <value>' argument missing`);
  }
  if (known.type === "boolean" && value !== undefined) {
    refuse("INVALID_OPTION_VALUE", `Option '${title}' does not take an argument`);
  }
}

exports.parseArgs = (config = {}) => {
  refuseOptions(config, "util.parseArgs", "allowNegative", "tokens");
  const { args = process.argv.slice(2), strict = true, allowPositionals = !strict } = config;
  const options = { __proto__: null, ...config.options };
  const values = { __proto__: null };
  const positionals = [];
  const rest = [...args];
  const addPositional = (word) => {
    if (strict && !allowPositionals) {
      const message = `Unexpected argument '${word}'. This command does not take positional arguments`;
      refuse("UNEXPECTED_POSITIONAL", message);
    }
    positionals.push(word);
  };
  while (rest.length > 0 && rest[0] !== "--") {
    if (!looksLikeOption(rest[0])) {
      addPositional(rest.shift());
      continue;
    }
    const option = takeOption(rest, options);
    const known = options[option.name];
    if (known?.type === "string" && option.value === undefined && rest.length > 0) {
      option.value = rest.shift();
      if (strict && looksLikeOption(option.value)) {
        refuse("INVALID_OPTION_VALUE", `Option '${option.written}' argument is ambiguous.`);
      }
    }
    if (strict) checkOption(option, known, allowPositionals);
    if (known?.multiple) (values[option.name] ??= []).push(option.value ?? true);
    else values[option.name] = option.value ?? true;
  }
  rest.slice(1).forEach(addPositional);
  for (const [name, known] of Object.entries(options)) {
    if (known.default !== undefined) values[name] ??= known.default;
  }
  return { values, positionals };
};
