// TypeScript through `require` and `import`. The output is that of node 24 with
// --experimental-transform-types.
require("./erased.ts");
require("./generated.ts");
require("./places.ts");
console.log(require("./counter.cts"), require("./shapes.ts").Kind);
import("./imports.mts");
