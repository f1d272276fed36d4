// Answers what the engine asks of the worker around it. `host/src/platform/worker.rs` lists that.

/**
 * @typedef {object} Surroundings
 * @property {Map<string, Uint8Array>} files all that a script can read or `require`, by paths such as `/data.csv`
 * @property {(descriptor: number, bytes: Uint8Array) => void} onOutput 1 is stdout, and 2 is stderr
 * @property {(path: string, bytes: Uint8Array) => void} onFile a script has written a whole file
 * @property {(device: string, done: number, iterations: number) => void} onLaunch only for a long one
 * @property {(pipelines: number) => void} onCompiling how many the browser is compiling now
 */

const ENDINGS = ["", ".js", ".json", "/index.js"];

/** @type {Surroundings} */
export const surroundings = {
  files: new Map(),
  onOutput: (_, bytes) => console.log(new TextDecoder().decode(bytes).trimEnd()),
  onFile() {},
  onLaunch() {},
  onCompiling() {},
};

/** @type {{ cause?: unknown }} Why the engine is about to trap, if it has said. */
export const crash = {};
let pipelines = 0;
/** @type {((name: string, request: Uint8Array) => Uint8Array) | undefined} */
let answer;

/** @type {(path: string, from?: string) => string} */
function absolute(path, from = "/") {
  const names = path.startsWith("/") ? [] : from.split("/").slice(1, -1);
  for (const name of path.split("/")) {
    if (name === "..") names.pop();
    else if (name !== "" && name !== ".") names.push(name);
  }
  return `/${names.join("/")}`;
}

// The bytes that the engine passes are a view of its memory, and so are copied.

/** @type {(descriptor: number, bytes: Uint8Array) => void} */
export const write = (descriptor, bytes) => surroundings.onOutput(descriptor, bytes.slice());

/** @param {string} path */
export const readFile = (path) => surroundings.files.get(absolute(path));

/** @type {(path: string, bytes: Uint8Array) => void} */
export function writeFile(path, bytes) {
  const copy = bytes.slice();
  surroundings.files.set(absolute(path), copy);
  surroundings.onFile(absolute(path), copy);
}

/** @type {(specifier: string, referrer: string) => string | undefined} */
export function resolveModule(specifier, referrer) {
  if (!/^\.{0,2}\//.test(specifier)) return undefined;
  const paths = ENDINGS.map((ending) => absolute(specifier, referrer) + ending);
  return paths.find((path) => surroundings.files.has(path));
}

export const locale = () => Intl.DateTimeFormat().resolvedOptions().locale;

/** @type {Surroundings["onLaunch"]} */
export const showLaunch = (...news) => surroundings.onLaunch(...news);

/** @param {number} change */
export const showCompiling = (change) => surroundings.onCompiling((pipelines += change));

/** @param {string} message */
export function notePanic(message) {
  crash.cause = message;
}

async function fetchExtras() {
  const extras = await import(/** @type {string} */ ("./wasm/extras.js"));
  await extras.default();
  answer = extras.answer;
}

export function loadExtras() {
  if (answer) return undefined;
  return fetchExtras().catch((error) => {
    crash.cause = `its data for locales, time zones and TypeScript could not be loaded: ${error}`;
  });
}

/** @type {(name: string, request: Uint8Array) => Uint8Array} */
export function askExtras(name, request) {
  if (!answer) throw new WebAssembly.RuntimeError();
  return answer(name, request);
}
