// `eval`, `Function` and `with`. A *holder* is an object whose properties are variables.

// Marks the holders of the `var`s that `eval` adds to a function.
const varObjectPrototype = newObject(null);

// What indirect `eval` and `Function` can see of a classic script's top level.
let globalEnvironment = "";
let globalBlock = undefined;
// What has been compiled, since program memory is never freed.
let compiledTexts = undefined;

function setGlobalScope(environment, block) {
  globalEnvironment = environment;
  globalBlock = block;
}

// `headLength` is -1 for code, and otherwise says where the body of a function starts.
function runText(source, headLength, environment, block) {
  compiledTexts ??= newTable();
  const key = flatten(`${headLength} ${environment.length} ${environment}${source}`);
  const entry = tableFind(compiledTexts, key);
  if (entry >= 0) return tableValue(compiledTexts, entry)(block)();
  const compiled = __host.compileText(flatten(source), environment, headLength);
  if (__hasTag(compiled, TAG_STRING)) throwSyntaxError(compiled);
  tableAdd(compiledTexts, key, compiled, 0);
  return compiled(block)();
}

function evaluate(source, environment, block) {
  return __hasTag(source, TAG_STRING) ? runText(source, -1, environment, block) : source;
}

function callEval(callee, values, environment, block) {
  if (callee === originalEval) {
    return values.length === 0 ? undefined : evaluate(values[0], environment, block);
  }
  if (!isCallable(callee)) throwTypeError("eval is not a function");
  return __callList(callee, undefined, values);
}

function functionFromText(keywords, parts, newTarget, defaultPrototype) {
  let head = `(${keywords} anonymous(`;
  for (let k = 0; k < parts.length - 1; k++) head += (k > 0 ? "," : "") + toText(parts[k]);
  head += "\n) ";
  const body = parts.length > 0 ? toText(parts[parts.length - 1]) : "";
  const closure = runText(`${head}{\n${body}\n})`, head.length, globalEnvironment, globalBlock);
  if (newTarget !== undefined) {
    __store(closure, OBJECT_PROTOTYPE, prototypeFromConstructor(newTarget, defaultPrototype));
  }
  return closure;
}

function newVarObject() {
  return newObject(varObjectPrototype);
}

function declareEvalVariable(holder, name, closure) {
  holder ??= globalObject;
  const found = findOwn(holder, name);
  if (found >= 0 && closure === undefined) return;
  const isFixed = found >= 0 && !(found & FOUND_CONFIGURABLE);
  const attributes = isFixed ? PROPERTY_WRITABLE | PROPERTY_ENUMERABLE : PROPERTY_DEFAULT;
  definePropertyOrThrow(holder, name, dataDescriptor(closure, attributes));
}

function findHolder(name, ...objects) {
  for (let k = 0; k < objects.length; k++) {
    if (!hasProperty(objects[k], name)) continue;
    const hidden = objects[k][symbolUnscopables];
    if (!__hasTag(hidden, TAG_OBJECT) || !hidden[name]) return objects[k];
  }
  return undefined;
}

function setHeld(holder, name, value, strict) {
  if (strict && !hasProperty(holder, name)) throwReferenceError(name + " is not defined");
  slowSet(holder, name, value, strict);
}

function receiverOf(holder) {
  if (holder === undefined) return undefined;
  return __load(holder, OBJECT_PROTOTYPE) === varObjectPrototype ? undefined : holder;
}

function deleteName(holder, name, isGlobal) {
  return (holder !== undefined || isGlobal) && deleteProperty(holder ?? globalObject, name);
}

defineMethods(globalObject, {
  eval(source) {
    return evaluate(source, globalEnvironment, globalBlock);
  },
});
const originalEval = globalObject.eval;
