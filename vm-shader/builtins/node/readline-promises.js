// `readline/promises`.
"use strict";

const { declareMissing } = require("./errors");
const { LineReader, ask } = require("./readline-interface");

class Interface extends LineReader {
  question(query, options) {
    return new Promise((resolve, reject) => ask(this, query, options, resolve, reject));
  }
}

module.exports = { Interface, createInterface: (...settings) => new Interface(...settings) };
declareMissing(module.exports, "readline/promises", "Readline");
