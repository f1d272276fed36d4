// Runs a script to its end, and reports what it fails to catch.

// Such as `file:3`, the line, and a caret under the column. `pc` is `undefined` if unknown.
function showThrowSite(pc) {
  const place = pc === undefined ? null : __host.framePlace(pc);
  if (place === null) return "";
  const line = __host.sourceLine(pc);
  let margin = "";
  for (let at = 0; at < __load(place, 3) - 1; at++) margin += __unit(line, at) === 9 ? "\t" : " ";
  return `${stackFileName(__load(place, 1))}:${__load(place, 2)}\n${line}\n${margin}^\n`;
}

function showUncaught(error) {
  if (!__hasTag(error, TAG_OBJECT)) return plainText(error);
  const view = newView(5);
  view.customInspect = false;
  try {
    return (__class(error) === CLASS_ERROR ? "\n" : "") + showValue(view, error, 0);
  } catch {
    return describeValue(error);
  }
}

// Gives the script's listeners their chance, and otherwise ends the process.
function handleUncaught(error, site, origin) {
  let status = 1;
  try {
    emitProcessEvent("uncaughtExceptionMonitor", [error, origin]);
    if (emitProcessEvent("uncaughtException", [error, origin])) return;
    setExitCode(status);
    status = announceExit();
  } catch (later) {
    // Node's status for a handler that itself fails.
    status = 7;
    error = later;
    site = thrownAt();
  }
  writeOutput(STDERR, showThrowSite(site) + showUncaught(error) + "\n");
  __host.exit(status);
}

function unhandledRejectionError(reason) {
  if (__hasTag(reason, TAG_OBJECT) && hasOwn(reason, "stack")) return reason;
  const error = new Error(
    `A promise was rejected with "${showArgument(reason)}" and nothing handled it`,
  );
  error.stack = "UnhandledPromiseRejection: " + error.message;
  __define(error, "code", "ERR_UNHANDLED_REJECTION");
  return error;
}

// Returns whether there were any, since listeners may have queued more jobs.
function reportUnhandledRejections() {
  const rejections = takeUnwatchedRejections();
  if (rejections.length === 0) return false;
  for (let k = 0; k < rejections.length; k++) {
    const promise = rejections[k];
    if (__load(promise, PROMISE_IS_HANDLED)) continue;
    const reason = __load(promise, PROMISE_RESULT);
    if (emitProcessEvent("unhandledRejection", [reason, promise])) continue;
    handleUncaught(unhandledRejectionError(reason), madeAt(reason), "unhandledRejection");
  }
  return true;
}

// Runs `task` and then the jobs that it queued.
function runTask(task) {
  for (;;) {
    try {
      task?.();
      return runPendingJobs();
    } catch (error) {
      handleUncaught(error, thrownAt(), "uncaughtException");
      task = undefined;
    }
  }
}

function runMain(main, isClassicScript, path) {
  processObject.argv = listFromHost(__host.arguments());
  if (processObject.argv.length > 0) processObject.execPath = processObject.argv[0];
  runTask(() => (isClassicScript ? __call(main, globalObject) : runMainModule(main, path)));
  do {
    runTimers();
    runTask(() => emitProcessEvent("beforeExit", [chosenExitCode | 0]));
  } while (heldTimers > 0);
  noteUnfinishedMainModule();
  try {
    announceExit();
  } catch (error) {
    handleUncaught(error, thrownAt(), "uncaughtException");
  }
  return chosenExitCode | 0;
}
