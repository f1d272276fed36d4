import type { FilterPattern, UnpluginInstance } from "unplugin";

export interface Options {
  /** The modules whose functions may be moved. By default, all that are not excluded. */
  include?: FilterPattern;
  /** By default, those in `node_modules`. */
  exclude?: FilterPattern;
}

/** Has a plugin for each bundler: `vite()`, `rollup()`, `webpack()`, `esbuild()` and others. */
declare const lateral: UnpluginInstance<Options | undefined, false>;
export default lateral;
