"use strict";
// Connections to Valkey or Redis. No error that leaves this file has the password, or the URL.

const { once } = require("node:events");
const { isIP } = require("node:net");
const { LEASE_MS, QUEUE, clusterError, keys, parseOrNot } = require("./protocol");
const { isCard } = require("./validate");

/** @typedef {import("ioredis").Redis} Redis */

const CONNECT_MS = 5000;
const RETRY_MS = 250;
/** How many events the queue keeps. A caller that misses one finds its reply all the same. */
const KEPT_EVENTS = 200;
/** BullMQ's own keys. They expire once no caller or worker is left. */
const QUEUE_KEYS = ["active", "events", "id", "marker", "meta", "stalled", "wait"];

function loadPeers() {
  try {
    return { bullmq: require("bullmq"), ioredis: require("ioredis") };
  } catch (error) {
    if (Object(error).code !== "MODULE_NOT_FOUND") throw error;
    throw clusterError("NO_PEER", "A cluster needs two more packages: npm install bullmq ioredis");
  }
}

/** @param {unknown} text */
function parseAddress(text) {
  if (!text) throw new TypeError("Give the server's URL, or set LATERAL_CLUSTER_URL");
  try {
    const url = new URL(String(text));
    // Anything more is likely to be the rest of a password that was not escaped.
    const isPlain = /^\/?\d*$/.test(url.pathname) && !url.search && !url.hash && url.hostname;
    if (isPlain && /^rediss?:$/.test(url.protocol)) {
      const host = url.hostname.replace(/^\[|\]$/g, "");
      return {
        host,
        port: Number(url.port || 6379),
        db: Number(url.pathname.slice(1)),
        username: decodeURIComponent(url.username) || undefined,
        password: decodeURIComponent(url.password) || process.env.LATERAL_CLUSTER_PASSWORD,
        tls: url.protocol === "rediss:" ? { servername: isIP(host) ? undefined : host } : undefined,
      };
    }
  } catch {
    // Its error would show the text.
  }
  throw new TypeError(
    "The server's URL must be like redis://user:password@host:6379/0, or rediss:// for TLS, " +
      "with the password percent-encoded",
  );
}

class Server {
  #address;
  #peers = loadPeers();
  /** @type {Redis[]} */
  #clients = [];
  /** @type {import("bullmq").Queue | undefined} */
  #queue;

  /** @param {unknown} url */
  constructor(url = process.env.LATERAL_CLUSTER_URL) {
    this.#address = parseAddress(url);
    this.name = `${this.#address.host}:${this.#address.port}`;
    /** The connection for short commands, which must not wait behind a large value on `data`. */
    this.control = this.#newClient();
    this.data = this.#newClient();
  }

  #newClient() {
    const client = new this.#peers.ioredis.Redis({
      ...this.#address,
      lazyConnect: true,
      maxRetriesPerRequest: null,
      retryStrategy: () => RETRY_MS,
      connectTimeout: CONNECT_MS,
      keepAlive: CONNECT_MS,
      disconnectTimeout: RETRY_MS,
    });
    // It connects again by itself, and each user judges how long a silence may last.
    client.on("error", () => {});
    this.#clients.push(client);
    return client;
  }

  /** @param {unknown} error The client's own errors list the arguments of `AUTH`. */
  describe(error) {
    const { password } = this.#address;
    const text = String(Object(error).message || Object(error).code || error);
    return password ? text.replaceAll(password, "…") : text;
  }

  /** This process's environment, less the variables that may hold the password. */
  environmentWithoutPassword() {
    const variables = Object.entries(process.env).filter(
      ([, value = ""]) => value !== this.#address.password && !/rediss?:\/\//i.test(value),
    );
    return Object.fromEntries(variables.filter(([name]) => !name.startsWith("LATERAL_CLUSTER_")));
  }

  /** @param {unknown} error */
  failure(error) {
    return clusterError("SERVER", `Cannot use the server at ${this.name}: ${this.describe(error)}`);
  }

  /**
   * A command waits for as long as the server is away. This gives it up after some seconds.
   * @template T
   * @param {Promise<T>} command
   * @returns {Promise<T>}
   */
  promptly(command, ms = CONNECT_MS) {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(this.failure("it does not answer")), ms);
      command.then(resolve, (error) => reject(this.failure(error))).then(() => clearTimeout(timer));
    });
  }

  async connect() {
    try {
      return await this.promptly(this.#open());
    } catch (error) {
      this.close();
      throw error;
    }
  }

  async #open() {
    const areReady = this.#clients.map((client) => once(client, "ready"));
    for (const client of this.#clients) client.connect().catch(() => {});
    await Promise.all(areReady);
    const streams = { events: { maxLen: KEPT_EVENTS } };
    this.#queue = new this.#peers.bullmq.Queue(QUEUE, { connection: this.control, streams });
    await this.queue.on("error", () => {}).getVersion();
    await this.renew([]);
    return this;
  }

  get queue() {
    return /** @type {import("bullmq").Queue} */ (this.#queue);
  }

  newEvents() {
    const events = new this.#peers.bullmq.QueueEvents(QUEUE, { connection: this.control });
    return events.on("error", () => {});
  }

  /**
   * @param {import("bullmq").Processor} processor
   * @param {Omit<import("bullmq").WorkerOptions, "connection">} options
   */
  newWorker(processor, options) {
    return new this.#peers.bullmq.Worker(QUEUE, processor, {
      ...options,
      connection: this.control,
    });
  }

  /** @param {string} message Gives an error that BullMQ does not try again. */
  finalError(message) {
    return new this.#peers.bullmq.UnrecoverableError(message);
  }

  /** @param {string[]} names Gives these keys, and the queue's, a new lease. */
  async renew(names) {
    const all = [...names, ...QUEUE_KEYS.map((it) => this.queue.toKey(it))];
    await this.control.pipeline(all.map((name) => ["pexpire", name, LEASE_MS])).exec();
  }

  /**
   * BullMQ knows who is connected. A frozen worker still is, but its card soon expires.
   * @returns {Promise<import("../../cluster").WorkerInfo[]>}
   */
  async workers() {
    const clients = await this.queue.getWorkers();
    const names = [...new Set(clients.flatMap((it) => it.rawname?.split(":w:")[1] ?? []))].sort();
    const cards = names.length > 0 ? await this.control.mget(names.map(keys.worker)) : [];
    return names.flatMap((name, i) => {
      const card = parseOrNot(String(cards[i]));
      return isCard(card) ? [{ ...card, name }] : [];
    });
  }

  close() {
    this.#queue?.close().catch(() => {});
    for (const client of this.#clients) {
      // The client hears only a socket's first error, and a TLS handshake that is cut has two.
      client.stream?.on("error", () => {});
      client.disconnect();
    }
  }
}

module.exports = { Server };
