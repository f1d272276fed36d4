import path = require("path");
const count: number = 3;
export = { count, name: path.basename(__filename) };
