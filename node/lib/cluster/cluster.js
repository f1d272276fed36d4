"use strict";
// A caller's connection to a cluster, and the object that the program gets for it.

const { keptInV8 } = require("../capture/opaque");
const { withPlace } = require("../capture/reasons");
const { Obstacle } = require("../graph/format");
const { keepingLastMatch } = require("../last-match");
const { explain } = require("../operations");
const { Explanation } = require("../reports");
const { Call } = require("./call");
const { Closure } = require("./closure");
const { operations, streams } = require("./operations");
const { clusterError } = require("./protocol");
const { Server } = require("./server");
const { Tally } = require("./tally");

/** @typedef {import("./operations").Task} Task */

const closedError = () => clusterError("SERVER", "The connection to the cluster has been closed");

/** @type {(task: Task, error: unknown) => unknown} No worker can fall back on V8, so it is an error. */
function refusalOf({ history }, error) {
  if (!(error instanceof Obstacle)) return error;
  const reason = keepingLastMatch(() => withPlace(error));
  history.note(new Explanation(null, reason));
  return clusterError("DEVICE", `Cannot run on a cluster: ${reason}`);
}

class Link {
  #server;
  #events;
  /** @type {Set<Call>} */
  #calls = new Set();
  /** @type {Promise<void> | undefined} */
  #closing;

  /** @param {Server} server */
  constructor(server) {
    this.#server = server;
    this.#events = server.newEvents();
    for (const event of /** @type {const} */ (["active", "completed", "failed"])) {
      this.#events.on(event, (/** @type {{ jobId: string, failedReason?: string }} */ it) => {
        for (const call of this.#calls) call.jobs.hear(event, it.jobId, it.failedReason);
      });
    }
  }

  /** @param {string | URL} [url] */
  static async open(url) {
    const server = await new Server(url).connect();
    const link = new Link(server);
    try {
      await server.promptly(link.#events.waitUntilReady());
      return link;
    } catch (error) {
      await link.close();
      throw error;
    }
  }

  /**
   * Captures the closure now. The work starts when the first piece is asked for.
   * @param {Task} task
   * @param {Omit<import("./closure").Work, "device">} work
   */
  run(task, work) {
    const { source, device } = task;
    try {
      return this.#pieces(
        task,
        keepingLastMatch(() => new Closure({ ...work, device }, source)),
      );
    } catch (error) {
      throw refusalOf(task, error);
    }
  }

  /** @type {(task: Task, closure: Closure) => import("./operations").Pieces} */
  async *#pieces(task, closure) {
    if (this.#closing) throw closedError();
    const { source, device, limit, history, onProgress } = task;
    const tally = new Tally();
    const call = new Call(this.#server, closure, source, {
      isForced: device !== "auto",
      limit,
      onReply(reply) {
        tally.add(reply);
        onProgress?.({ done: tally.done, total: source.length });
      },
    });
    this.#calls.add(call);
    try {
      yield* call.pieces();
      const explanation = tally.explain();
      if (device === "gpu" && explanation.device !== "gpu") {
        const blocked = explanation.loops.find((loop) => loop.reason)?.reason;
        throw new Obstacle(`no loop ran on a GPU${blocked ? `: ${blocked}` : ""}`);
      }
      history.note(explanation);
    } catch (error) {
      throw refusalOf(task, error);
    } finally {
      this.#calls.delete(call);
    }
  }

  async workers() {
    if (this.#closing) throw closedError();
    return this.#server.promptly(this.#server.workers());
  }

  close() {
    return (this.#closing ??= this.#disconnect());
  }

  async #disconnect() {
    await Promise.all([...this.#calls].map((call) => call.fail(closedError())));
    await this.#server.promptly(this.#events.close()).catch(() => {});
    this.#server.close();
  }
}

/** @param {string | URL} [url] */
async function connect(url) {
  const link = await Link.open(url);
  /** @param {Record<string, Function>} functions */
  const bound = (functions) =>
    Object.fromEntries(Object.entries(functions).map(([name, fn]) => [name, fn.bind(null, link)]));
  const cluster = {
    ...bound(operations),
    stream: bound(streams),
    explain: explain.bind(null),
    workers: () => link.workers(),
    close: () => link.close(),
  };
  // A callback may well mention the cluster, and must not take the password along.
  for (const it of [cluster, ...Object.values(cluster), ...Object.values(cluster.stream)]) {
    keptInV8.set(it, "a part of lateral-js");
  }
  return cluster;
}

module.exports = { Link, connect };
