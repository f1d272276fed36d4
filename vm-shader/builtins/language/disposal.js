// `DisposableStack` and `AsyncDisposableStack`, and how iterators are disposed of.

// An array of `{method, receiver}`, or `undefined` once the stack has been disposed of or moved.
const STACK_RESOURCES = OBJECT_FIELDS;

const disposableStackPrototype = newObject(objectPrototype);
const asyncDisposableStackPrototype = newObject(objectPrototype);

function newDisposableStack(kind, prototype, resources) {
  const stack = __allocateObject(kind, prototype, 0);
  __store(stack, STACK_RESOURCES, resources);
  return stack;
}

function DisposableStack() {
  if (new.target === undefined) throwNeedsNew("DisposableStack");
  const prototype = prototypeFromConstructor(new.target, disposableStackPrototype);
  return newDisposableStack(CLASS_DISPOSABLE_STACK, prototype, []);
}

function AsyncDisposableStack() {
  if (new.target === undefined) throwNeedsNew("AsyncDisposableStack");
  const prototype = prototypeFromConstructor(new.target, asyncDisposableStackPrototype);
  return newDisposableStack(CLASS_ASYNC_DISPOSABLE_STACK, prototype, []);
}

function stackClassName(kind) {
  return kind === CLASS_DISPOSABLE_STACK ? "DisposableStack" : "AsyncDisposableStack";
}

function resourcesOf(stack, kind, method, prefix = "") {
  if (__class(stack) === kind) return __load(stack, STACK_RESOURCES);
  throwWrongReceiver(`${prefix}${stackClassName(kind)}.prototype.${method}`, stack);
}

function openResourcesOf(stack, kind, method) {
  const resources = resourcesOf(stack, kind, method);
  if (resources !== undefined) return resources;
  const name = stackClassName(kind);
  throwReferenceError(`Cannot call ${name}.prototype.${method} on an already-disposed ${name}`);
}

// Leaves the stack disposed of.
function takeResources(stack, kind, method) {
  const resources = resourcesOf(stack, kind, method);
  __store(stack, STACK_RESOURCES, undefined);
  return resources ?? [];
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

// Each error suppresses those before it.
function joinFailures(failures) {
  let joined = failures[0];
  for (let k = 1; k < failures.length; k++) {
    joined = new SuppressedError(failures[k], joined, "An error was suppressed during disposal");
  }
  return joined;
}

function defineDisposableStack(constructor, prototype, kind, disposal) {
  const isAsync = kind === CLASS_ASYNC_DISPOSABLE_STACK;
  defineCollection(constructor, prototype, {
    use(value) {
      const resources = openResourcesOf(this, kind, "use");
      const isAbsent = value === undefined || value === null;
      const method = isAbsent ? undefined : disposerOf(value, isAsync);
      if (isAsync || !isAbsent) __append(resources, { method, receiver: value });
      return value;
    },
    adopt(value, onDispose) {
      const resources = openResourcesOf(this, kind, "adopt");
      requireCallable(onDispose);
      __append(resources, { method: () => onDispose(value), receiver: undefined });
      return value;
    },
    defer(onDispose) {
      const resources = openResourcesOf(this, kind, "defer");
      __append(resources, { method: requireCallable(onDispose), receiver: undefined });
    },
    move() {
      openResourcesOf(this, kind, "move");
      return newDisposableStack(kind, prototype, takeResources(this, kind, "move"));
    },
    get disposed() {
      return resourcesOf(this, kind, "disposed", "get ") === undefined;
    },
  });
  defineData(prototype, disposal.name, disposal, PROPERTY_HIDDEN);
  defineData(prototype, isAsync ? symbolAsyncDispose : symbolDispose, disposal, PROPERTY_HIDDEN);
}

// Disposes of the resources, last first, and then settles the promise.
function disposeInTurn(promise, resources) {
  const failures = [];
  let left = resources.length;
  let hasAwaited = false;
  let hasAbsentValue = false;
  const goOn = () => {
    while (left > 0) {
      const { method, receiver } = resources[--left];
      hasAbsentValue ||= method === undefined;
      if (method === undefined) continue;
      try {
        return wait(__call(method, receiver));
      } catch (error) {
        __append(failures, error);
      }
    }
    if (hasAbsentValue && !hasAwaited) wait(undefined);
    else if (failures.length === 0) resolvePromise(promise, undefined);
    else rejectPromise(promise, joinFailures(failures));
  };
  const wait = (value) => {
    awaitThen(value, goOn, (error) => __append(failures, error) && goOn());
    hasAwaited = true;
  };
  goOn();
}

defineDisposableStack(
  DisposableStack,
  disposableStackPrototype,
  CLASS_DISPOSABLE_STACK,
  function dispose() {
    const resources = takeResources(this, CLASS_DISPOSABLE_STACK, "dispose");
    const failures = [];
    for (let k = resources.length - 1; k >= 0; k--) {
      try {
        __call(resources[k].method, resources[k].receiver);
      } catch (error) {
        __append(failures, error);
      }
    }
    if (failures.length > 0) throw joinFailures(failures);
  },
);

defineDisposableStack(
  AsyncDisposableStack,
  asyncDisposableStackPrototype,
  CLASS_ASYNC_DISPOSABLE_STACK,
  function disposeAsync() {
    return startAsync((promise) =>
      disposeInTurn(promise, takeResources(this, CLASS_ASYNC_DISPOSABLE_STACK, "disposeAsync")),
    );
  },
);

// `Symbol.dispose` and `Symbol.asyncDispose` are node 20's, whose descriptions would misname the method.
function defineDisposer(target, symbol, method) {
  const name = symbol === symbolDispose ? "[Symbol.dispose]" : "[Symbol.asyncDispose]";
  __store(method, FUNCTION_NAME, name);
  defineData(target, symbol, method, PROPERTY_HIDDEN);
}

defineDisposer(iteratorPrototype, symbolDispose, function () {
  const method = getMethod(this, "return");
  if (method !== undefined) __call(method, this);
});

defineDisposer(asyncIteratorPrototype, symbolAsyncDispose, function () {
  return startAsync((promise) => {
    const resolve = () => resolvePromise(promise, undefined);
    const method = getMethod(this, "return");
    if (method === undefined) resolve();
    else awaitThen(__call(method, this), resolve, (error) => rejectPromise(promise, error));
  });
});
