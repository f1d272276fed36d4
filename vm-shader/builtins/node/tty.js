// `tty`.
"use strict";

const { terminalSize } = require("./engine");
const { declareMissing } = require("./errors");
const { getColorDepth, hasColors } = require("./terminal");

exports.isatty = (descriptor) =>
  Number.isInteger(descriptor) && terminalSize(descriptor) !== undefined;
declareMissing(exports, "tty", "ReadStream WriteStream");
// Packages ask the prototype about colours, with no stream at hand.
Object.assign(exports.WriteStream.prototype, { getColorDepth, hasColors });
