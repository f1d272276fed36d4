// `DisposableStack` and `AsyncDisposableStack`, and how iterators are disposed of.

// A disposal, as `resources.js` has them, or `undefined` once the stack has been disposed of or moved.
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
  return newDisposableStack(CLASS_DISPOSABLE_STACK, prototype, openDisposal());
}

function AsyncDisposableStack() {
  if (new.target === undefined) throwNeedsNew("AsyncDisposableStack");
  const prototype = prototypeFromConstructor(new.target, asyncDisposableStackPrototype);
  return newDisposableStack(CLASS_ASYNC_DISPOSABLE_STACK, prototype, openDisposal());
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
  return resources ?? openDisposal();
}

function defineDisposableStack(constructor, prototype, kind, disposal) {
  const isAsync = kind === CLASS_ASYNC_DISPOSABLE_STACK;
  defineCollection(constructor, prototype, {
    use(value) {
      return addResource(openResourcesOf(this, kind, "use"), value, isAsync);
    },
    adopt(value, onDispose) {
      const resources = openResourcesOf(this, kind, "adopt");
      requireCallable(onDispose);
      addDisposer(resources, () => onDispose(value), undefined, isAsync);
      return value;
    },
    defer(onDispose) {
      const resources = openResourcesOf(this, kind, "defer");
      addDisposer(resources, requireCallable(onDispose), undefined, isAsync);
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

defineDisposableStack(
  DisposableStack,
  disposableStackPrototype,
  CLASS_DISPOSABLE_STACK,
  function dispose() {
    finishDisposal(takeResources(this, CLASS_DISPOSABLE_STACK, "dispose"));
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
