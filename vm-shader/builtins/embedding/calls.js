// The functions that `host/src/api/` calls, by name, for a program that embeds the engine.
// A *failure* is a block, which no script can return: name, message, stack and index.

// The bottom frame of every call.
function callForHost(callee, ...values) {
  releaseKeptTargets();
  let result;
  try {
    result = __callList(callee, undefined, values);
  } catch (error) {
    result = failureOf(error, undefined);
  }
  const hasJobs = microtasks.first !== undefined || tickJobs.first !== undefined;
  return hasJobs || unwatchedRejections.length > 0 ? finishJobsForHost(result) : result;
}

// Leaves no job for the next call. The first thing to go wrong is the outcome.
function finishJobsForHost(result) {
  for (;;) {
    try {
      do {
        drainJobs(tickJobs);
        drainJobs(microtasks);
      } while (tickJobs.first !== undefined);
      const rejections = takeUnwatchedRejections();
      for (let k = 0; k < rejections.length; k++) {
        if (__load(rejections[k], PROMISE_IS_HANDLED)) continue;
        throw unhandledRejectionError(__load(rejections[k], PROMISE_RESULT));
      }
      return result;
    } catch (error) {
      if (!__hasTag(result, TAG_BLOCK)) result = failureOf(error, undefined);
    }
  }
}

function failureOf(thrown, index) {
  const site = thrownAt();
  const isError = __class(thrown) === CLASS_ERROR;
  const message = isError ? peekText(thrown, "message") : showUncaught(thrown);
  const stack = isError ? stackOfFailure(thrown) : message + placeOfThrow(site);
  const failure = __allocate(KIND_BLOCK, 4);
  __store(failure, 1, flatten(isError ? peekText(thrown, "name") : ""));
  __store(failure, 2, flatten(message));
  __store(failure, 3, flatten(stack));
  __store(failure, 4, index);
  return failure;
}

function stackOfFailure(error) {
  try {
    return stackOrSummary(error);
  } catch {
    return describeValue(error);
  }
}

function placeOfThrow(pc) {
  const place = pc === undefined ? null : __host.framePlace(pc);
  if (place === null) return "";
  return `\n    at ${__load(place, 1)}:${__load(place, 2)}:${__load(place, 3)}`;
}

// `compiled` is as `compile_eval` describes it.
function evaluateForHost(compiled) {
  if (!hasOwn(globalObject, "require") && isExtensible(globalObject)) {
    defineGlobal("require", newRequire(newCommonJsModule("[eval]")));
  }
  return compiled(undefined)();
}

function newBufferForHost(byteLength) {
  return newArrayBuffer(arrayBufferPrototype, byteLength);
}
