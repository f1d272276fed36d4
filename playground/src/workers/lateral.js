// The worker in which Lateral runs. Its first answer says that the engine has loaded.

import { EngineCrash, loadEngine, surroundings } from "lateral-engine";
import { Outlet } from "./outlet.js";

/** @typedef {import("lateral-engine").Engine} Engine */

/** A script that fills the heap gets an error long before the browser would end the tab. */
const MAX_MEMORY = 2 ** 30;

/** @param {WorkerMessage} message */
const send = (message) => postMessage(message);

/** @type {(engine: Engine, job: Job) => Promise<Outcome>} */
async function run(engine, { path, text, args, files, device, isProfiled }) {
  const outlet = new Outlet(send);
  surroundings.files = files;
  surroundings.onOutput = (descriptor, bytes) => outlet.write(descriptor, bytes);
  surroundings.onFile = (path, bytes) => outlet.writeFile(path, bytes);
  try {
    await engine.start({
      parallel: true,
      device,
      arguments: ["lateral", path, ...args],
      maxMemory: MAX_MEMORY,
      runsScript: true,
      expectedScript: [path, text],
      explains: isProfiled,
      listsCode: isProfiled,
    });
    const outcome = outlet.finish(await engine.run(path, text));
    return { ...outcome, report: await engine.takeReport(), listing: await engine.takeListing() };
  } catch (error) {
    outlet.flush();
    throw error;
  }
}

/** @type {(error: Error, isFatal: boolean) => void} */
const fail = ({ message }, isFatal) => send({ type: "failure", message, isFatal });

/** @param {Engine} engine */
function serve(engine) {
  onmessage = (/** @type {MessageEvent<PageMessage>} */ { data }) => {
    const work = data.type === "run" ? run(engine, data.job) : engine.inspect(data.path, data.text);
    work.then(
      (value) => send({ type: "answer", value }),
      (error) => fail(error, error instanceof EngineCrash),
    );
  };
  send({ type: "answer" });
}

surroundings.onCompiling = (pipelines) => send({ type: "compiling", pipelines });
surroundings.onLaunch = (device, done, iterations) => {
  send({ type: "launch", device, done, iterations });
};
loadEngine().then(serve, (error) => fail(error, true));
