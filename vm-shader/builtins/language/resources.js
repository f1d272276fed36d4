// Disposing of resources, for `using` declarations and the disposable stacks. A *disposal* is the
// record of one scope or stack, and a resource is `{method, receiver, isAsync}`.

function openDisposal() {
  return {
    resources: [],
    left: 0,
    failures: [],
    // An exception from the scope's body is among the failures, but is thrown on by the scope.
    hasFailed: false,
    pending: undefined,
    owesWait: false,
    hasWaited: false,
  };
}

function disposerOf(value, isAsync) {
  if (!__hasTag(value, TAG_OBJECT)) {
    throwTypeError("An object is expected with `using` declarations");
  }
  const asyncMethod = isAsync ? getMethod(value, symbolAsyncDispose) : undefined;
  if (asyncMethod !== undefined) return asyncMethod;
  const method = getMethod(value, symbolDispose);
  if (method === undefined) throwTypeError("Symbol(Symbol.dispose) is not a function");
  if (!isAsync) return method;
  // What a plain disposer returns is not awaited.
  return () => startAsync((promise) => resolvePromise(promise, void __call(method, value)));
}

function addDisposer(disposal, method, receiver, isAsync) {
  disposal.left = __append(disposal.resources, { method, receiver, isAsync });
}

function addResource(disposal, value, isAsync) {
  const isAbsent = value === undefined || value === null;
  if (!isAbsent) addDisposer(disposal, disposerOf(value, isAsync), value, isAsync);
  else if (isAsync) addDisposer(disposal, undefined, undefined, true);
  return value;
}

function noteFailure(disposal, error, isFromBody) {
  __append(disposal.failures, error);
  disposal.hasFailed ||= !isFromBody;
  return error;
}

// Disposes of resources, last first. Gives true if it has stopped for `pending` to be awaited.
function stepDisposal(disposal) {
  const { resources } = disposal;
  while (disposal.left > 0) {
    const { method, receiver, isAsync } = resources[disposal.left - 1];
    if (!isAsync && disposal.owesWait && !disposal.hasWaited) break;
    disposal.left--;
    if (method === undefined) {
      disposal.owesWait = true;
      continue;
    }
    try {
      disposal.pending = __call(method, receiver);
      if (isAsync) return (disposal.hasWaited = true);
    } catch (error) {
      noteFailure(disposal, error, false);
    }
  }
  if (!disposal.owesWait || disposal.hasWaited) return false;
  disposal.owesWait = false;
  disposal.pending = undefined;
  return true;
}

// Each error suppresses those before it.
function joinFailures(failures) {
  let joined = failures[0];
  for (let k = 1; k < failures.length; k++) {
    joined = new SuppressedError(failures[k], joined, "An error was suppressed during disposal");
  }
  return joined;
}

function finishDisposal(disposal) {
  stepDisposal(disposal);
  if (disposal.hasFailed) throw joinFailures(disposal.failures);
}

// Disposes of all the resources, and then settles the promise.
function disposeInTurn(promise, disposal) {
  const fail = (error) => {
    noteFailure(disposal, error, false);
    goOn();
  };
  const goOn = () => {
    while (stepDisposal(disposal)) {
      try {
        return awaitThen(disposal.pending, goOn, fail);
      } catch (error) {
        noteFailure(disposal, error, false);
      }
    }
    if (disposal.hasFailed) rejectPromise(promise, joinFailures(disposal.failures));
    else resolvePromise(promise, undefined);
  };
  goOn();
}
