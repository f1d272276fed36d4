// `readline`.
"use strict";

const { defineLazy } = require("./engine");
const { declareMissing } = require("./errors");
const { LineReader, ask } = require("./readline-interface");
const { inherit } = require("./stream-legacy");

function Interface(...settings) {
  if (!(this instanceof Interface)) return new Interface(...settings);
  LineReader.apply(this, settings);
}
inherit(Interface, LineReader);

Interface.prototype.question = function (query, options, callback) {
  if (typeof options === "function") [options, callback] = [undefined, options];
  if (typeof callback === "function") ask(this, query, options, callback, () => {});
};
Interface.prototype.question[Symbol.for("nodejs.util.promisify.custom")] = function (
  query,
  options,
) {
  return new Promise((resolve, reject) => ask(this, query, options, resolve, reject));
};

module.exports = {
  Interface,
  createInterface: (...settings) => new Interface(...settings),
  ...require("./cursor"),
};
defineLazy(module.exports, "promises", () => require("./readline-promises"));
declareMissing(module.exports, "readline", "emitKeypressEvents");
