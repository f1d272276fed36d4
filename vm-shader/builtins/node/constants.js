// `constants`, which older packages take the flags of files from.
"use strict";

module.exports = { ...require("./file-kinds").constants, ...require("./signals").signalNumbers };
