// `WeakRef` and `FinalizationRegistry`. A full collection clears the references whose targets are
// dead, and registries look for those between tasks.

const REGISTRY_CLEANUP = OBJECT_FIELDS;
// An array of `{reference, held, group}`. A *group* is what one call of `unregister` would cancel:
// `{size, isCancelled}`, or `undefined` for an entry with no token.
const REGISTRY_ENTRIES = OBJECT_FIELDS + 1;
// A `WeakMap` from each token to its group.
const REGISTRY_GROUPS = OBJECT_FIELDS + 2;
// How many entries have been cancelled and are still in the array.
const REGISTRY_CANCELLED = OBJECT_FIELDS + 3;

const weakRefPrototype = newObject(objectPrototype);
const registryPrototype = newObject(objectPrototype);

// A reference to each registry, since one that is dead calls nothing.
let registries = [];
// The full collection after which they were last searched.
let searchedEpoch = 0;

setFixedWord(TASK_NUMBER, 0);

function newWeakRef(prototype, target) {
  const reference = __allocateObject(CLASS_WEAK_REF, prototype, 0);
  __store(reference, WEAK_REF_TARGET, target);
  return reference;
}

// Only the first use in a task writes, so lanes can share a reference from then on.
function keepTarget(reference) {
  const task = fixedWord(TASK_NUMBER);
  if (__load(reference, WEAK_REF_KEPT_IN) !== task) __store(reference, WEAK_REF_KEPT_IN, task);
}

function releaseKeptTargets() {
  setFixedWord(TASK_NUMBER, (fixedWord(TASK_NUMBER) + 1) | 0);
}

// For when a task has no jobs left. Returns whether it has queued cleanups as new ones.
function endTask() {
  releaseKeptTargets();
  if (registries.length === 0 || searchedEpoch === fixedWord(FULL_EPOCH)) return false;
  searchedEpoch = fixedWord(FULL_EPOCH);
  const references = registries;
  registries = [];
  for (let k = 0; k < references.length; k++) {
    const registry = __load(references[k], WEAK_REF_TARGET);
    if (registry === undefined) continue;
    __append(registries, references[k]);
    dropEntries(registry, true);
  }
  return microtasks.first !== undefined;
}

// Drops the cancelled entries. With `cleansUp`, those of dead targets go too, and become jobs.
function dropEntries(registry, cleansUp) {
  const entries = __load(registry, REGISTRY_ENTRIES);
  const kept = [];
  for (let k = 0; k < entries.length; k++) {
    const entry = entries[k];
    if (entry.group?.isCancelled) continue;
    const isDue = cleansUp && __load(entry.reference, WEAK_REF_TARGET) === undefined;
    if (isDue) enqueueJob(microtasks, cleanUpEntry, registry, entry);
    else __append(kept, entry);
  }
  __store(registry, REGISTRY_ENTRIES, kept);
  __store(registry, REGISTRY_CANCELLED, 0);
}

// An earlier cleanup may have cancelled this one.
function cleanUpEntry(registry, { held, group }) {
  if (group?.isCancelled) return;
  if (group !== undefined) group.size--;
  __call(__peek(registry, REGISTRY_CLEANUP), undefined, held);
}

function WeakRef(target) {
  if (new.target === undefined) throwNeedsNew("WeakRef");
  if (!isWeakKey(target)) throwTypeError("WeakRef: invalid target");
  const reference = newWeakRef(prototypeFromConstructor(new.target, weakRefPrototype), target);
  keepTarget(reference);
  return reference;
}

function FinalizationRegistry(cleanup) {
  if (new.target === undefined) throwNeedsNew("FinalizationRegistry");
  if (!isCallable(cleanup)) throwTypeError("FinalizationRegistry: cleanup must be callable");
  const prototype = prototypeFromConstructor(new.target, registryPrototype);
  const registry = __allocateObject(CLASS_FINALIZATION_REGISTRY, prototype, 0);
  __store(registry, REGISTRY_CLEANUP, cleanup);
  __store(registry, REGISTRY_ENTRIES, []);
  __store(registry, REGISTRY_GROUPS, newCollection(CLASS_WEAK_MAP, null));
  __store(registry, REGISTRY_CANCELLED, 0);
  __append(registries, newWeakRef(null, registry));
  return registry;
}

function requireRegistry(value, method) {
  if (__class(value) === CLASS_FINALIZATION_REGISTRY) return;
  throwWrongReceiver("FinalizationRegistry.prototype." + method, value);
}

// The token's group, or `undefined`.
function findGroup(registry, token) {
  if (!isWeakKey(token)) throwTypeError(`Invalid unregisterToken ('${describeValue(token)}')`);
  const table = __peek(__peek(registry, REGISTRY_GROUPS), COLLECTION_TABLE);
  const entry = tableFind(table, token);
  return entry < 0 ? undefined : tableValue(table, entry);
}

function joinGroup(registry, token) {
  let group = findGroup(registry, token);
  if (group === undefined) {
    group = { size: 0, isCancelled: false };
    tableAdd(__peek(__peek(registry, REGISTRY_GROUPS), COLLECTION_TABLE), token, group, 0);
  }
  group.size++;
  return group;
}

defineCollection(WeakRef, weakRefPrototype, {
  deref() {
    if (__class(this) !== CLASS_WEAK_REF) throwWrongReceiver("WeakRef.prototype.deref", this);
    const target = __load(this, WEAK_REF_TARGET);
    if (target !== undefined) keepTarget(this);
    return target;
  },
});

defineCollection(FinalizationRegistry, registryPrototype, {
  register(target, held, token = undefined) {
    requireRegistry(this, "register");
    const method = "FinalizationRegistry.prototype.register";
    if (!isWeakKey(target)) throwTypeError(method + ": invalid target");
    if (target === held) throwTypeError(method + ": target and holdings must not be same");
    const group = token === undefined ? undefined : joinGroup(this, token);
    __append(__load(this, REGISTRY_ENTRIES), { reference: newWeakRef(null, target), held, group });
  },
  unregister(token) {
    requireRegistry(this, "unregister");
    const group = findGroup(this, token);
    if (group === undefined) return false;
    deleteFromCollection(__peek(this, REGISTRY_GROUPS), token);
    group.isCancelled = true;
    const cancelled = __load(this, REGISTRY_CANCELLED) + group.size;
    __store(this, REGISTRY_CANCELLED, cancelled);
    if (2 * cancelled > __load(this, REGISTRY_ENTRIES).length) dropEntries(this, false);
    return group.size > 0;
  },
});
