// The page's end of a worker that runs scripts.

/** What a request is rejected with when its worker is stopped. */
export class Stopped extends Error {}

export class Runner {
  /** How many the browser is compiling for the GPU. */
  pipelines = 0;
  onCompiling = () => {};
  /** @type {Error | undefined} Once there is one, the worker is gone. */
  fault;
  #port;
  #dispose;
  #answer = Promise.withResolvers();
  /** @type {Promise<unknown>} */
  #queue;
  /** @type {((news: News) => void) | undefined} */
  #onNews;
  /** @type {(() => void) | undefined} */
  #onCompiled;

  /**
   * @param {Worker | MessagePort} port its first answer says that the worker is ready
   * @param {() => void} dispose ends the worker
   */
  constructor(port, dispose) {
    this.#port = port;
    this.#dispose = dispose;
    port.onmessage = (/** @type {MessageEvent} */ { data }) => this.#receive(data);
    const createdAt = performance.now();
    /** How many milliseconds the worker took to start. */
    this.ready = this.#answer.promise.then(() => performance.now() - createdAt);
    this.#queue = this.ready.catch(() => {});
  }

  /** @param {WorkerMessage} message */
  #receive(message) {
    if (message.type === "answer") {
      this.#answer.resolve(message.value);
    } else if (message.type === "failure") {
      const error = new Error(message.message);
      if (message.isFatal) this.close(error);
      else this.#answer.reject(error);
    } else if (message.type === "compiling") {
      this.pipelines = message.pipelines;
      if (this.pipelines === 0) this.#onCompiled?.();
      this.onCompiling();
    } else {
      this.#onNews?.(message);
    }
  }

  /** @type {(message: PageMessage, onNews?: (news: News) => void) => Promise<any>} */
  #ask(message, onNews) {
    const answer = this.#queue.then(() => {
      if (this.fault) throw this.fault;
      this.#answer = Promise.withResolvers();
      this.#onNews = onNews;
      this.#port.postMessage(message);
      return this.#answer.promise;
    });
    this.#queue = answer.catch(() => {});
    return answer;
  }

  /** @type {(job: Job, onNews?: (news: News) => void) => Promise<Outcome>} */
  run(job, onNews) {
    return this.#ask({ type: "run", job }, onNews);
  }

  /** @type {(path: string, text: string) => Promise<string>} */
  inspect(path, text) {
    return this.#ask({ type: "inspect", path, text });
  }

  /** Waits until no pipeline is being compiled, or the worker is gone. */
  async compiled() {
    if (this.pipelines > 0) await new Promise((resolve) => (this.#onCompiled = () => resolve(0)));
  }

  /** @param {Error} [fault] */
  close(fault = new Stopped()) {
    this.fault ??= fault;
    this.#port.onmessage = null;
    this.#dispose();
    this.#answer.reject(this.fault);
    this.#receive({ type: "compiling", pipelines: 0 });
  }
}

export function startLateral() {
  const worker = new Worker(new URL("lateral-worker.js", import.meta.url), { type: "module" });
  const runner = new Runner(worker, () => worker.terminate());
  worker.onerror = ({ message = "its worker could not be loaded" }) => {
    runner.close(new Error(`the engine has stopped: ${message}`));
  };
  return runner;
}
