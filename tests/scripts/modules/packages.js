// Packages: conditions, private subpaths, and each kind of module loading the other.
require("./parts/app/required.cjs");
import("./parts/app/imported.mjs");
