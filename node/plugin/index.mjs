// The bundler plugin, which lets the browser's library read what functions have captured.

import { sep } from "node:path";
import { fileURLToPath } from "node:url";
import { createUnplugin } from "unplugin";
import { annotate } from "./annotate.mjs";

const PACKAGE = fileURLToPath(new URL("..", import.meta.url)).replaceAll(sep, "/");
const OWN_FOLDERS = ["browser/", "plugin/"].map((folder) => PACKAGE + folder);
const SCRIPTS = /\.([cm]?[jt]sx?(\?.*)?|vue|svelte)$/;

/** @type {import("unplugin").UnpluginFactory<import("./index.mjs").Options | undefined, false>} */
const define = ({ include, exclude = /[\\/]node_modules[\\/]/ } = {}) => ({
  name: "lateral-js",
  // By then TypeScript and JSX have become JavaScript.
  enforce: "post",
  transform: {
    filter: { id: { include, exclude } },
    handler(code, id) {
      const isOwn = OWN_FOLDERS.some((folder) => id.replaceAll(sep, "/").startsWith(folder));
      if (isOwn || id.startsWith("\0") || !SCRIPTS.test(id)) return undefined;
      let text;
      try {
        text = annotate(code, `${PACKAGE}plugin/note.mjs`);
      } catch (error) {
        if (!(error instanceof SyntaxError)) throw error;
        this.warn(`lateral-js cannot read the variables of ${id}: ${error.message}`);
      }
      const map = text?.generateMap({ source: id, includeContent: true, hires: "boundary" });
      return text && { code: text.toString(), map };
    },
  },
  vite: {
    // node reads closures by itself.
    applyToEnvironment: (/** @type {any} */ { config }) => config.consumer === "client",
    // The library finds its worker and its WebAssembly beside its own file.
    config: () => ({ optimizeDeps: { exclude: ["lateral-js"] } }),
  },
});

export default createUnplugin(define);
