// `path`, in the form of the platform.
"use strict";

const isWindows = require("./engine").platform() === "win32";

module.exports = isWindows ? require("./path-win32") : require("./path-posix");
