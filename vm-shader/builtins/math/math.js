// The `Math` object, and the slow paths of the opcodes that stand in for some of its functions.

const mathObject = {};

defineMethods(mathObject, {
  abs(x) {
    return __abs(+x);
  },
  acos(x) {
    return numberAcos(+x);
  },
  acosh(x) {
    return numberAcosh(+x);
  },
  asin(x) {
    return numberAsin(+x);
  },
  asinh(x) {
    return numberAsinh(+x);
  },
  atan(x) {
    return numberAtan(+x);
  },
  atanh(x) {
    return numberAtanh(+x);
  },
  atan2(y, x) {
    return numberAtan2(+y, +x);
  },
  ceil(x) {
    return -__floor(-+x);
  },
  cbrt(x) {
    return numberCbrt(+x);
  },
  expm1(x) {
    return numberExpm1(+x);
  },
  clz32(x) {
    return __leadingZeros(+x | 0);
  },
  cos(x) {
    return numberCos(+x);
  },
  cosh(x) {
    return numberCosh(+x);
  },
  exp(x) {
    return numberExp(+x);
  },
  floor(x) {
    return __floor(+x);
  },
  fround(x) {
    return __fromFloat32Bits(__toFloat32Bits(+x));
  },
  f16round(x) {
    return fromHalfBits(toHalfBits(+x));
  },
  hypot(a, b, ...rest) {
    const count = __argumentCount();
    const values = [count > 0 ? +a : 0, count > 1 ? +b : 0];
    for (let i = 0; i < rest.length; i++) __append(values, +rest[i]);
    return numberHypot(values);
  },
  imul(a, b) {
    return __imul(+a | 0, +b | 0);
  },
  log(x) {
    return numberLog(+x);
  },
  log1p(x) {
    return numberLog1p(+x);
  },
  log2(x) {
    return numberLog2(+x);
  },
  log10(x) {
    return numberLog10(+x);
  },
  max(a, b, ...rest) {
    const count = __argumentCount();
    if (count < 2) return count === 0 ? -Infinity : +a;
    let result = __max(+a, +b);
    for (let i = 0; i < rest.length; i++) result = __max(result, +rest[i]);
    return result;
  },
  min(a, b, ...rest) {
    const count = __argumentCount();
    if (count < 2) return count === 0 ? Infinity : +a;
    let result = __min(+a, +b);
    for (let i = 0; i < rest.length; i++) result = __min(result, +rest[i]);
    return result;
  },
  pow(base, exponent) {
    return numberPow(+base, +exponent);
  },
  random() {
    return __request(REQUEST_RANDOM, undefined);
  },
  round(x) {
    x = +x;
    // Adding 0.5 first would round twice.
    const below = __floor(x);
    if (x - below < 0.5) return below;
    return below === -1 ? -0 : below + 1;
  },
  sign(x) {
    x = +x;
    if (x > 0) return 1;
    return x < 0 ? -1 : x;
  },
  sin(x) {
    return numberSin(+x);
  },
  sinh(x) {
    return numberSinh(+x);
  },
  sqrt(x) {
    return __sqrt(+x);
  },
  tan(x) {
    return numberTan(+x);
  },
  tanh(x) {
    return numberTanh(+x);
  },
  trunc(x) {
    x = +x;
    return x < 0 ? -__floor(-x) : __floor(x);
  },
});

defineConstants(mathObject, {
  E: 2.718281828459045,
  LN10: 2.302585092994046,
  LN2: 0.6931471805599453,
  LOG10E: 0.4342944819032518,
  LOG2E: 1.4426950408889634,
  PI: 3.141592653589793,
  SQRT1_2: 0.7071067811865476,
  SQRT2: 1.4142135623730951,
});
defineToStringTag(mathObject, "Math");
defineGlobal("Math", mathObject);

protect(globalObject, "Math", PROTECT_MATH);
protect(mathObject, "sqrt", PROTECT_MATH);
protect(mathObject, "floor", PROTECT_MATH);
protect(mathObject, "abs", PROTECT_MATH);
protect(mathObject, "imul", PROTECT_MATH);
protect(mathObject, "min", PROTECT_MATH);
protect(mathObject, "max", PROTECT_MATH);

// What a guarded opcode calls once a script has changed `Math`. A chain of `min` or `max` opcodes
// hands over one more argument each time, and the last of them makes the call.
function loadPatchedMath(name, unused, count) {
  const receiver = slowGetGlobal("Math", undefined, undefined, false);
  const method = receiver[name];
  const values = [];
  return (first, second) => {
    if (values.length === 0) __append(values, first);
    if (count > 1) __append(values, second);
    if (values.length < count) return undefined;
    if (!isCallable(method)) throwTypeError("Math." + name + " is not a function");
    return __callList(method, receiver, values);
  };
}

function slowSqrt(x, unused, patched) {
  return patched === undefined ? __sqrt(+x) : patched(x);
}

function slowFloor(x, unused, patched) {
  return patched === undefined ? __floor(+x) : patched(x);
}

function slowAbs(x, unused, patched) {
  if (patched !== undefined) return patched(x);
  x = +x;
  return x > 0 ? x : 0 - x;
}

function slowImul(a, b, patched) {
  return patched === undefined ? __imul(+a | 0, +b | 0) : patched(a, b);
}

function slowMin(a, b, patched) {
  if (patched !== undefined) return patched(a, b);
  a = +a;
  b = +b;
  if (a === b) return 1 / a < 0 ? a : b;
  return a < b || a !== a ? a : b;
}

function slowMax(a, b, patched) {
  if (patched !== undefined) return patched(a, b);
  a = +a;
  b = +b;
  if (a === b) return 1 / a < 0 ? b : a;
  return a > b || a !== a ? a : b;
}
