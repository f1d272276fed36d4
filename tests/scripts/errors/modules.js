// The frames of an ES module name it by its URL.
import("./place.mjs");
