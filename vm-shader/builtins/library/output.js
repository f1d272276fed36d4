// stdout and stderr, and how a script hears that a write has failed.

// These agree with `host/src/machine/output.rs`.
const STDOUT = 1;
const STDERR = 2;
const BY_CONSOLE = 4;

// The callbacks of failed writes, as `{stream, callback}`, while a report of the failure is due.
let failedWriters = undefined;

// As in node, it comes on a later tick. A launch prints when it commits, with no script there to
// notice, so each task also ends with this. Returns whether a write had failed.
function reportWriteFailures() {
  let failure = __host.takeWriteFailure();
  if (failure === undefined && failedWriters === undefined) return false;
  const writers = failedWriters ?? [];
  failedWriters = undefined;
  const failures = [];
  for (; failure !== undefined; failure = __host.takeWriteFailure()) {
    __append(failures, valueFromHost(failure));
  }
  loadNodeFile("standard-output").reportFailures(failures, writers);
  return true;
}

function noteFailedWrite(stream, callback) {
  if (failedWriters === undefined) {
    failedWriters = [];
    enqueueJob(tickJobs, reportWriteFailures, undefined, undefined);
  }
  if (isCallable(callback)) __append(failedWriters, { stream, callback });
}

const streamMethods = {
  write(chunk, encoding = undefined, callback = undefined) {
    const stream = this === standardError ? STDERR : STDOUT;
    const isWritten =
      typeof chunk === "string" && typeof encoding !== "string"
        ? writeOutput(stream, chunk)
        : loadNodeFile("standard-output").writeChunk(stream, chunk, encoding);
    if (isCallable(encoding)) callback = encoding;
    if (!isWritten) noteFailedWrite(stream, callback);
    else if (isCallable(callback)) enqueueJob(tickJobs, callWithList, callback, [null]);
    return isWritten;
  },
};
const standardOutput = { fd: STDOUT, write: streamMethods.write };
const standardError = { fd: STDERR, write: streamMethods.write };
