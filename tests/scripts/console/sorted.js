const { inspect } = require("util");
const list = Object.assign([2, 1], { z: 1, y: 2 });
console.log(inspect({ b: 1, a: new Set(["d", "c"]), list }, { sorted: true }));
