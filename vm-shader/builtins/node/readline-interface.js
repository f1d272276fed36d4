// What the two forms of `readline.Interface` share. It reads whole lines, and leaves the editing of
// them to the terminal.
"use strict";

const { splitLines } = require("./engine");
const errors = require("./errors");
const EventEmitter = require("./events");
const { inherit, listenToAll } = require("./stream-legacy");
const { StringDecoder } = require("./string_decoder");

const { abortErrorOf, requireSignal } = errors;

const STATE = Symbol("state");
// While a loop has this many lines to take, the input is paused.
const MOST_WAITING_LINES = 1024;

function takeText(lines, chunk) {
  const state = lines[STATE];
  let text = state.decoder.write(chunk);
  if (text === "") return;
  // A CRLF is one ending, however long its second half takes to come.
  if (state.endsInReturn && text[0] === "\n") text = text.slice(1);
  state.endsInReturn = text.endsWith("\r");
  const parts = splitLines(text);
  parts[0] = state.unfinished + parts[0];
  state.unfinished = parts.pop();
  for (let k = 0; k < parts.length; k++) {
    if (state.question === undefined) lines.emit("line", parts[k]);
    else endQuestion(lines)(parts[k]);
  }
}

// Gives the question's callback.
function endQuestion(lines) {
  const { callback, usualPrompt } = lines[STATE].question;
  lines[STATE].question = undefined;
  lines.setPrompt(usualPrompt);
  return callback;
}

// `cancel` is called if the signal ends the wait.
function ask(lines, query, options, callback, cancel) {
  const [state, signal] = [lines[STATE], requireSignal(options?.signal, "options.signal")];
  if (signal?.aborted) return cancel(abortErrorOf(signal));
  if (lines.closed) errors.throwCoded(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");
  const abort = () => {
    if (state.question !== undefined) endQuestion(lines);
    cancel(abortErrorOf(signal));
  };
  signal?.addEventListener("abort", abort, { once: true });
  if (state.question === undefined) {
    const answer = (line) => {
      signal?.removeEventListener("abort", abort);
      callback(line);
    };
    state.question = { callback: answer, usualPrompt: state.prompt };
    lines.setPrompt(query);
  }
  lines.prompt();
}

function LineReader(input, output, completer, terminal) {
  EventEmitter.call(this);
  const options = input?.input ? input : { input, output, terminal };
  ({ input, output } = options);
  if (options.terminal && output && !output.isTTY) {
    errors.throwUnsupported("the terminal option of readline, for an output that is no terminal");
  }
  Object.assign(this, { input, output, line: "", history: [] });
  this.terminal = Boolean(options.terminal ?? output?.isTTY);
  this.crlfDelay = Infinity;
  const state = (this[STATE] = {
    decoder: new StringDecoder("utf8"),
    unfinished: "",
    endsInReturn: false,
    prompt: options.prompt ?? "> ",
    question: undefined,
    iterator: undefined,
  });
  const onEnd = () => {
    if (state.unfinished !== "") this.emit("line", state.unfinished);
    this.close();
  };
  const stopListening = listenToAll([
    [input, "error", (error) => this.emit("error", error)],
    [input, "data", (chunk) => takeText(this, chunk)],
    [input, "end", onEnd],
  ]);
  this.once("close", stopListening);
  const signal = requireSignal(options.signal, "options.signal");
  const close = () => this.close();
  if (signal?.aborted) process.nextTick(close);
  signal?.addEventListener("abort", close, { once: true });
  this.once("close", () => signal?.removeEventListener("abort", close));
  input.resume();
}
inherit(LineReader, EventEmitter);

Object.assign(LineReader.prototype, {
  setPrompt(prompt) {
    this[STATE].prompt = prompt;
  },
  getPrompt() {
    return this[STATE].prompt;
  },
  prompt() {
    this.resume();
    this.output?.write(errors.requireType(this[STATE].prompt, "stringToWrite", "string"));
  },
  write(text) {
    this.resume();
    if (text !== undefined && text !== null) takeText(this, text);
  },
  pause() {
    if (this.paused) return;
    this.input.pause();
    this.paused = true;
    this.emit("pause");
    return this;
  },
  resume() {
    if (!this.paused) return;
    this.input.resume();
    this.paused = false;
    this.emit("resume");
    return this;
  },
  close() {
    this.pause();
    this.closed = true;
    this.emit("close");
  },
  [Symbol.asyncIterator]() {
    const options = { close: ["close"], highWaterMark: MOST_WAITING_LINES };
    const { iterateEvents } = require("./events-waiting");
    return (this[STATE].iterator ??= iterateEvents(this, "line", options, true));
  },
});
errors.declareMissing(LineReader.prototype, "readline.Interface", "getCursorPos");

module.exports = { LineReader, ask };
