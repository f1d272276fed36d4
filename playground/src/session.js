// Runs, compares and stops scripts, and shows what comes of them.

import { byId } from "./dom.js";
import { errorIn } from "./editor/errors.js";
import { hotLoopsOf } from "./hot-loops.js";
import { showCode, showShaders } from "./panes/code.js";
import { showComparison, showNoComparison } from "./panes/comparison.js";
import { showLoops } from "./panes/loops.js";
import { clearOutput, flushOutput, offerFiles, print, showFlood } from "./panes/output.js";
import { addFrame, clearPicture, expectFrames, hasFrames } from "./panes/picture.js";
import { showAdapterOf, showLaunch, showPipelines, showStatus } from "./panes/status.js";
import { selectPane } from "./panes/tabs.js";
import { Stopped, startLateral } from "./runners/runner.js";
import { fetchSandboxCode, startSandbox } from "./runners/sandbox.js";
import { duration, sentence } from "./wording.js";

/**
 * @typedef {import("./runners/runner.js").Runner} Runner
 * @typedef {import("./panes/comparison.js").Recorded} Recorded
 * @typedef {import("./panes/comparison.js").Side} Side
 * @typedef {import("./hot-loops.js").HotLoop} HotLoop
 */

/** @type {(runner: Runner, job: Job, onNews?: (news: News) => void) => Promise<Recorded>} */
async function record(runner, job, onNews) {
  let [stdout, stderr, lateErrors] = ["", "", ""];
  const outcome = await runner.run(job, (news) => {
    if (news.type === "printed" && news.printed.isError) stderr += news.printed.text;
    else if (news.type === "printed") stdout += news.printed.text;
    else if (news.type === "flooded")
      lateErrors = news.tail.map((it) => (it.isError ? it.text : "")).join("");
    else if (news.type === "launch") showLaunch(news);
    onNews?.(news);
  });
  return { ...outcome, stdout, stderr: stderr + lateErrors };
}

export class Session {
  /** @type {string[] | undefined} The arguments that drew the picture on the canvas. */
  shownArgs;
  #editor;
  /** It is kept between runs, and with it the GPU and its pipelines. */
  #lateral = this.#newLateral();
  /** @type {WeakMap<Runner, string>} The script that each engine ran last. */
  #lastRun = new WeakMap();
  /** @type {AbortController | undefined} */
  #underWay;
  /** @type {Job | undefined} The last one whose bytecode was asked for. */
  #inspected;

  /** @param {import("./editor/editor.js").Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    const isLoading = () => !this.#underWay && byId("status").dataset.state === "busy";
    this.#lateral.ready.then(
      () => isLoading() && showStatus("ready", "Ready"),
      (error) => isLoading() && showStatus("failed", sentence(error.message)),
    );
  }

  #newLateral() {
    const lateral = startLateral();
    lateral.onCompiling = () => showPipelines(lateral.pipelines);
    return lateral;
  }

  #livingLateral() {
    if (this.#lateral.fault) this.#lateral = this.#newLateral();
    return this.#lateral;
  }

  /** @returns {boolean} whether anything was running */
  stop() {
    if (!this.#underWay) return false;
    this.#underWay.abort(new Stopped());
    this.#settle();
    showStatus("ready", "Stopped");
    return true;
  }

  #settle() {
    this.#underWay = undefined;
    byId("stop").ariaDisabled = "true";
    showLaunch();
    flushOutput();
    if (!hasFrames()) clearPicture();
  }

  /** Stops any run and empties the panes, as another script is opened. */
  clear() {
    if (this.stop() || byId("status").dataset.state !== "busy") showStatus("ready", "Ready");
    this.#clearPanes();
    clearPicture();
    this.shownArgs = undefined;
  }

  #clearPanes() {
    clearOutput();
    showShaders("");
    byId("loops").replaceChildren();
    byId("comparison").replaceChildren();
    this.#editor.mark({});
  }

  /** @type {(job: Job, work: (signal: AbortSignal) => Promise<void>) => Promise<void>} */
  async #attempt(job, work) {
    this.#underWay?.abort(new Stopped());
    const { signal } = (this.#underWay = new AbortController());
    byId("stop").ariaDisabled = "false";
    this.#clearPanes();
    showLaunch();
    expectFrames();
    try {
      await work(signal);
    } catch (error) {
      if (signal.aborted) return;
      const { message } = /** @type {Error} */ (error);
      const text = message.startsWith("/") ? message : sentence(message);
      print({ isError: true, text: `${text}\n` });
      this.#showFailure(job, text, text);
    }
    this.#settle();
  }

  /** @type {(job: Job, marks: import("./editor/marks.js").Marks) => void} */
  #mark(job, { loops, error }) {
    // Lines mean nothing in a script that has been edited since.
    if (this.#editor.text !== job.text) return;
    this.#editor.mark({ loops: loops?.filter((loop) => loop.report.file === job.path), error });
  }

  /** @type {(job: Job, stderr: string, otherwise: string, loops?: HotLoop[]) => void} */
  #showFailure(job, stderr, otherwise, loops) {
    const error = errorIn(stderr, job.path);
    this.#mark(job, { loops, error });
    showStatus("failed", error ? `Line ${error.line}: ${error.message}` : otherwise);
    selectPane("output");
  }

  /** @type {(job: Job, news: News) => void} */
  #show(job, news) {
    if (news.type === "printed") print(news.printed);
    if (news.type === "flooded") showFlood(news.skipped, news.tail);
    if (news.type === "frame") {
      this.shownArgs = job.args;
      addFrame(news.frame, news.skipped);
    }
  }

  /** @type {(job: Job, signal: AbortSignal, doing: string) => Promise<Recorded>} */
  async #runAndShow(job, signal, doing) {
    const lateral = this.#livingLateral();
    signal.onabort = () => lateral.close();
    showStatus("busy", doing);
    const outcome = await record(lateral, job, (news) => this.#show(job, news));
    this.#lastRun.set(lateral, job.text);
    offerFiles(outcome.written);
    if (outcome.report) showAdapterOf(outcome.report, job.device);
    const loops = job.isProfiled ? hotLoopsOf(outcome) : undefined;
    if (loops) showLoops(loops, job, (line) => this.#editor.goTo(line));
    showShaders(outcome.listing ?? "");
    const ending = `The script ended with status ${outcome.status}.`;
    if (outcome.status === 0) this.#mark(job, { loops });
    else this.#showFailure(job, outcome.stderr, ending, loops);
    return outcome;
  }

  /** @param {Job} job */
  run(job) {
    if (!byId("comparison").hidden) selectPane("output");
    return this.#attempt(job, async (signal) => {
      const isWarm = this.#lastRun.get(this.#livingLateral()) === job.text;
      const { status, milliseconds } = await this.#runAndShow(job, signal, "Running…");
      const how = isWarm ? "warm" : "first run";
      if (status === 0) showStatus("done", `Finished in ${duration(milliseconds)} (${how})`);
    });
  }

  /** @param {Job} job */
  compare(job) {
    selectPane("comparison");
    return this.#attempt(job, async (signal) => {
      showStatus("busy", "Comparing…");
      // Neither download belongs in a cold time.
      const [code] = await Promise.all([fetchSandboxCode(), this.#livingLateral().ready]);
      signal.throwIfAborted();
      const lateral = await this.#timeLateral(job, signal);
      const browser = lateral && (await this.#timeBrowser(job, signal, code));
      if (lateral && browser) showStatus("done", showComparison(lateral, browser));
    });
  }

  /** @type {(job: Job, signal: AbortSignal) => Promise<Side | undefined>} */
  async #timeLateral(job, signal) {
    this.#lateral.close();
    const cold = await this.#runAndShow(job, signal, "Comparing, 1 of 4: Lateral, cold…");
    // The browser's engine has no limit on memory, so a script that has filled the heap could end the tab.
    if (cold.status !== 0) {
      showNoComparison("Only a script that succeeds is compared.", cold.stderr);
      return undefined;
    }
    const lateral = this.#lateral;
    showStatus("busy", "Comparing, 2 of 4: Lateral, warm…");
    await lateral.compiled();
    const warm = await record(lateral, job);
    if (warm.report) showAdapterOf(warm.report, job.device);
    // A pipeline that is still compiling would slow the browser's runs.
    await lateral.compiled();
    signal.throwIfAborted();
    return { cold: { ...cold, milliseconds: cold.milliseconds + (await lateral.ready) }, warm };
  }

  /** @type {(job: Job, signal: AbortSignal, code: string) => Promise<Side | undefined>} */
  async #timeBrowser(job, signal, code) {
    const sandbox = startSandbox(code);
    signal.onabort = () => sandbox.close();
    try {
      showStatus("busy", "Comparing, 3 of 4: the browser, cold…");
      const cold = await record(sandbox, job);
      if (cold.status !== 0) {
        const headline = "The script fails in the browser's engine.";
        showNoComparison(headline, cold.stderr || `It ended with status ${cold.status}.`);
        showStatus("failed", headline);
        return undefined;
      }
      showStatus("busy", "Comparing, 4 of 4: the browser, warm…");
      return { cold, warm: await record(sandbox, job) };
    } finally {
      sandbox.close();
    }
  }

  /** @param {Job} job it is compiled, and not run */
  async showBytecode(job) {
    this.#inspected = job;
    try {
      showCode("bytecode", await this.#livingLateral().inspect(job.path, job.text));
    } catch (error) {
      if (job !== this.#inspected) return;
      if (error instanceof Stopped) await this.showBytecode(job);
      else showCode("bytecode", /** @type {Error} */ (error).message);
    }
  }
}
