// Arithmetic on a carried value converts it, even when nothing uses the result.
let calls = 0;
const counted = { valueOf: () => ++calls };
const loops = {
  setAnew(odd) {
    let last = 0;
    for (let i = 0; i < 249; i++) {
      const unused = last * 2;
      last = i === 147 ? odd : i;
    }
  },
  leftAlone(odd) {
    let last = 0;
    for (let i = 0; i < 249; i++) {
      if (i === 170) +last;
      if (i === 147) last = odd;
    }
  },
  fromTheStart(last) {
    for (let i = 0; i < 249; i++) {
      const unused = last - 1;
      if (i === 147) last = i;
    }
  },
  overwritten(odd) {
    let last = 0;
    for (let i = 0; i < 249; i++) {
      last++;
      last = i === 147 ? odd : i;
    }
  },
  compared(odd) {
    let last = 0;
    for (let i = 0; i < 249; i++) {
      const unused = last > i ? last : i;
      last = i === 147 ? odd : i;
    }
  },
  property(odd) {
    const box = { last: 0 };
    for (let i = 0; i < 249; i++) {
      const old = box.last;
      box.last = i === 147 ? odd : i;
      const unused = 1 + old;
    }
  },
  propertyLeftAlone(odd) {
    const box = { last: 0 };
    for (let i = 0; i < 249; i++) {
      if (i === 170) box.last | 0;
      else if (i < 148) box.last = i === 147 ? odd : i;
    }
  },
  beforeFollowing(odd) {
    let best = -1, at = 0;
    for (let i = 0; i < 249; i++) {
      const unused = at * 2, label = i === 147 ? odd : i;
      if (i > best) { best = i; at = label; }
    }
  },
  afterFollowing(odd) {
    let best = -1, at = 0;
    for (let i = 0; i < 249; i++) {
      const label = i === 147 ? odd : i;
      if (i > best) { best = i; at = label; }
      const unused = at | 0;
    }
  },
};
for (const [name, loop] of Object.entries(loops)) {
  const outcomes = [counted, Symbol(), 1n, "7"].map((odd) => {
    calls = 0;
    try {
      // A copy with a text of its own has no history of failed launches.
      new Function(`return function ${loop} // ${typeof odd}`)()(odd);
      return calls;
    } catch (error) {
      return error.name;
    }
  });
  console.log(name, outcomes.join(" "));
}
