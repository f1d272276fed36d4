// Runs linked ES modules, each after those that it imports.

const UNSETTLED_AWAIT_STATUS = 13;

let mainEsModule = undefined;

function moduleOutcome(module) {
  return __load(module.promise, PROMISE_STATE);
}

function evaluateModule(module) {
  if (module.state !== MODULE_LINKED) return;
  module.state = MODULE_STARTING;
  let awaited = 1;
  const proceed = () =>
    --awaited === 0 && moduleOutcome(module) === PROMISE_PENDING && runModule(module);
  const fail = (reason) =>
    moduleOutcome(module) === PROMISE_PENDING && rejectPromise(module.promise, reason);
  const { dependencies } = module;
  for (let k = 0; k < dependencies.length && moduleOutcome(module) === PROMISE_PENDING; k++) {
    const needed = dependencies[k];
    if (needed.state === MODULE_STARTING) continue;
    evaluateModule(needed);
    if (moduleOutcome(needed) === PROMISE_REJECTED) {
      fail(__load(needed.promise, PROMISE_RESULT));
    } else if (moduleOutcome(needed) === PROMISE_PENDING) {
      awaited++;
      performThen(needed.promise, proceed, fail);
    }
  }
  module.state = MODULE_STARTED;
  proceed();
}

function runForeignModule(module) {
  const value = (module.value = requirePath(module.path, module.topLevel));
  if (!__hasTag(value, TAG_OBJECT) || isJsonFile(module.path)) return;
  const keys = ownKeys(value);
  for (let k = 0; k < keys.length; k++) {
    const found = getOwnProperty(value, keys[k]);
    if (found !== undefined && !__hasTag(found.value, TAG_HOLE))
      module.named[keys[k]] = found.value;
  }
}

function runModule(module) {
  try {
    if (module.call === undefined) runForeignModule(module);
    else requireCommonJsNames(module);
  } catch (error) {
    return rejectPromise(module.promise, error);
  }
  if (module.call === undefined) resolvePromise(module.promise, undefined);
  else resumeCoroutine(module.call, RESUME_NEXT, undefined);
}

// Links a module and runs it as far as it goes without waiting.
function startedModule(path, topLevel) {
  const module = linkedModule(path, topLevel);
  evaluateModule(module);
  if (moduleOutcome(module) === PROMISE_REJECTED) throw __load(module.promise, PROMISE_RESULT);
  return module;
}

// Code that was compiled to CommonJS looks for `__esModule` before it takes `default`.
function requiredFormOf(module) {
  const namespace = namespaceOf(module);
  if ("module.exports" in namespace) return namespace["module.exports"];
  if (!("default" in namespace) || "__esModule" in namespace) return namespace;
  return (module.value ??= newNamespace(module, true));
}

function requireEsModule(path, topLevel) {
  const module = startedModule(path, topLevel);
  if (moduleOutcome(module) === PROMISE_FULFILLED) return requiredFormOf(module);
  const message = `require() cannot be used on ${path}, which is still running or has a top-level await`;
  throw codedError("ERR_REQUIRE_ASYNC_MODULE", message);
}

function importModule(specifier) {
  const place = __host.framePlace(linkPc(__stackLoad(__frameBase())));
  const promise = newPromise();
  const start = () => {
    const path = resolveSpecifier(toText(specifier), __load(place, 1), "import");
    const module = startedModule(path, undefined);
    const finished = newPromise();
    performThen(module.promise, () => namespaceOf(module), undefined, finished);
    return finished;
  };
  performThen(promiseResolve(undefined), start, undefined, promise);
  return promise;
}

function runMainEsModule(path, topLevel) {
  mainEsModule = startedModule(path, topLevel);
  const report = (reason) => handleUncaught(reason, thrownAt(), "unhandledRejection");
  performThen(mainEsModule.promise, undefined, report);
}

// Called when nothing is left to run.
function noteUnfinishedMainModule() {
  const isStuck = mainEsModule !== undefined && moduleOutcome(mainEsModule) === PROMISE_PENDING;
  if (isStuck && chosenExitCode === undefined) setExitCode(UNSETTLED_AWAIT_STATUS);
}
