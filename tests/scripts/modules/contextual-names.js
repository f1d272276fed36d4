// `of` and `async` can be imported under their own names.
import("./parts/imports-contextual-names.mjs").then((module) => console.log(module.of));
