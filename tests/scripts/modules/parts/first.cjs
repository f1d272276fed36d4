exports.early = 1;
exports.second = require("./second.cjs");
exports.late = 2;
