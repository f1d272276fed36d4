// Records the calls in progress when an error is made. A frame is `{pc, callee, receiver, kind}`.

const FRAME_IS_CALL = 0;
const FRAME_IS_CONSTRUCTION = 1;
// An async function that waits for the frame before it.
const FRAME_IS_AWAIT = 2;

// Up to `limit` of the script's frames, innermost first. It skips the frames down to and including
// a call of `hidden`, if one is given.
function captureFrames(limit, hidden) {
  const frames = [];
  const floor = __inLane() ? iterationBase() : -1;
  if (__inLane() && isScouting()) leaveIteration();
  let base = __frameBase();
  let link = __stackLoad(base);
  let callersWord = 1;
  let resumed = undefined;
  while (frames.length < limit && linkMode(link) !== RETURN_TO_HOST) {
    const pc = linkPc(link);
    let callee;
    let receiver;
    if (base > floor) {
      base -= linkDistance(link);
      link = __stackLoad(base);
      callee = __stackLoad(base + FRAME_CALLEE);
      receiver = __stackLoad(base + FRAME_THIS);
    } else {
      // A lane's stack ends with its loop's frame. The plan has the rest.
      const callers = __peek(__request(REQUEST_PLAN, undefined), PLAN_CALLERS);
      if (callersWord > __length(callers)) leaveIteration();
      link = __peek(callers, callersWord + FRAME_LINK);
      callee = __peek(callers, callersWord + FRAME_CALLEE);
      receiver = __peek(callers, callersWord + FRAME_THIS);
      callersWord += FRAME_NEW_TARGET;
    }
    if (hidden !== undefined) {
      if (callee === hidden) hidden = undefined;
    } else if (isScriptRecord(__lowBits(__peek(callee, FUNCTION_CODE)))) {
      const kind = linkMode(link) === RETURN_CONSTRUCTED ? FRAME_IS_CONSTRUCTION : FRAME_IS_CALL;
      // A derived constructor has a hole until it calls `super`.
      if (__hasTag(receiver, TAG_HOLE)) receiver = undefined;
      __append(frames, { pc, callee, receiver, kind });
    } else if (callee === resumeCoroutine) {
      resumed = receiver;
    }
  }
  if (__hasTag(resumed, TAG_BLOCK)) appendAwaiters(frames, limit, resumed);
  return frames;
}

// Follows an async call's promise for as long as exactly one thing waits for it.
function appendAwaiters(frames, limit, call) {
  let promise = __load(call, ASYNC_CALL_PROMISE);
  while (frames.length < limit && __class(promise) === CLASS_PROMISE) {
    const reactions = __load(promise, PROMISE_REACTIONS);
    if (reactions?.length !== 1) return;
    const { onFulfilled, derived } = reactions[0];
    promise = derived;
    const awaiter = awaitingCall(onFulfilled);
    if (awaiter === undefined) continue;
    const saved = __load(awaiter, GENERATOR_FRAME);
    __append(frames, {
      pc: __lowBits(__load(saved, SUSPENDED_PC)),
      callee: __load(saved, SUSPENDED_PC + FRAME_CALLEE),
      receiver: __load(saved, SUSPENDED_PC + FRAME_THIS),
      kind: FRAME_IS_AWAIT,
    });
    promise = __load(awaiter, ASYNC_CALL_PROMISE);
  }
}
