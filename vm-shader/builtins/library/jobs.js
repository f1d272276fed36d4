// The queues of microtasks and of `process.nextTick` callbacks.

function newJobQueue() {
  return { first: undefined, last: undefined };
}

const microtasks = newJobQueue();
const tickJobs = newJobQueue();

// The job is the call `run(subject, detail)`.
function enqueueJob(queue, run, subject, detail) {
  const job = { run, subject, detail, next: undefined };
  if (queue.first === undefined) queue.first = job;
  else queue.last.next = job;
  queue.last = job;
}

function drainJobs(queue) {
  while (queue.first !== undefined) {
    const { run, subject, detail, next } = queue.first;
    queue.first = next;
    run(subject, detail);
  }
  queue.last = undefined;
}

// Runs after the script and after each timer.
function runPendingJobs() {
  do {
    drainJobs(tickJobs);
    drainJobs(microtasks);
  } while (
    tickJobs.first !== undefined ||
    reportUnhandledRejections() ||
    reportWriteFailures() ||
    endTask()
  );
}

function callWithList(callback, values) {
  __callList(callback, undefined, values);
}

function describeReceived(value) {
  if (value === undefined || value === null) return `${value}`;
  if (typeof value === "function") return "function " + plainText(value.name);
  if (typeof value !== "object") return `type ${typeof value} (${inspectValue(value)})`;
  const name = value.constructor?.name;
  return name ? "an instance of " + plainText(name) : showValue(newView(-1), value, 0);
}

// Node's own errors show their code after their name, as text and in their stack.
function withCode(error, code) {
  const { name } = error;
  const title = `${name} [${code}]`;
  const stack = plainText(error.stack);
  error.stack = title + substring(stack, name.length, stack.length);
  defineData(error, "toString", () => `${title}: ${error.message}`, PROPERTY_HIDDEN);
  __define(error, "code", code);
  return error;
}

// The error that node's own functions throw for a wrong argument.
function argumentTypeError(name, expected, value) {
  const received = describeReceived(value);
  const role = hasText(name, ".") ? "property" : "argument";
  const error = newTypeError(`The "${name}" ${role} must be ${expected}. Received ${received}`);
  return withCode(error, "ERR_INVALID_ARG_TYPE");
}

function throwArgumentType(name, expected, value) {
  throw argumentTypeError(name, expected, value);
}

function requireCallback(callback) {
  if (!isCallable(callback)) throwArgumentType("callback", "of type function", callback);
}

function queueMicrotask(callback) {
  requireCallback(callback);
  enqueueJob(microtasks, callWithList, callback, []);
}
defineGlobal("queueMicrotask", queueMicrotask);
