// The hyperbolic functions and their inverses, by the fdlibm methods. Each range of inputs uses a
// form that neither cancels nor overflows there.

// e^size / 2, which is both sinh and cosh from 22 up.
function halfExp(size) {
  if (size < 709.7822265625) return 0.5 * numberExp(size);
  const root = numberExp(0.5 * size);
  return 0.5 * root * root;
}

function numberSinh(x) {
  const size = __abs(x);
  if (size < 3.725290298461914e-9) return x; // 2^-28
  let result;
  if (size < 22) {
    const grown = numberExpm1(size);
    if (size < 1) result = 0.5 * (2 * grown - (grown * grown) / (grown + 1));
    else result = 0.5 * (grown + grown / (grown + 1));
  } else {
    result = halfExp(size);
  }
  return x < 0 ? -result : result;
}

function numberCosh(x) {
  const size = __abs(x);
  if (__highBits(__toDouble(size)) < 0x3fd62e43) {
    const grown = numberExpm1(size);
    return 1 + (grown * grown) / (2 * (1 + grown));
  }
  if (!(size < 22)) return halfExp(size);
  const power = numberExp(size);
  return 0.5 * power + 0.5 / power;
}

function numberTanh(x) {
  const size = __abs(x);
  if (size < 3.725290298461914e-9) return x; // 2^-28
  let result = 1;
  if (size < 1) {
    const shrunk = numberExpm1(-2 * size);
    result = -shrunk / (shrunk + 2);
  } else if (!(size >= 22)) {
    result = 1 - 2 / (numberExpm1(2 * size) + 2);
  }
  return x < 0 ? -result : result;
}

function numberAsinh(x) {
  const size = __abs(x);
  const high = __highBits(__toDouble(size));
  if (high < 0x3e300000) return x;
  const square = x * x;
  let result;
  if (high > 0x41b00000) result = numberLog(size) + 0.6931471805599453;
  else if (high > 0x40000000) result = numberLog(2 * size + 1 / (__sqrt(square + 1) + size));
  else result = numberLog1p(size + square / (1 + __sqrt(1 + square)));
  return x < 0 ? -result : result;
}

function numberAcosh(x) {
  if (!(x >= 1)) return NaN;
  const high = __highBits(__toDouble(x));
  if (high >= 0x41b00000) return numberLog(x) + 0.6931471805599453;
  if (high > 0x40000000) return numberLog(2 * x - 1 / (x + __sqrt(x * x - 1)));
  const above = x - 1;
  return numberLog1p(above + __sqrt(2 * above + above * above));
}

function numberAtanh(x) {
  const size = __abs(x);
  if (size < 3.725290298461914e-9) return x; // 2^-28
  if (size > 1) return NaN;
  const twice = size + size;
  const ratio = size < 0.5 ? twice + (twice * size) / (1 - size) : twice / (1 - size);
  return (x < 0 ? -0.5 : 0.5) * numberLog1p(ratio);
}
