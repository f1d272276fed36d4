const OFFSETS = [0.5, 1.5, 2.5];
export let gain = 2;

export const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));

export function offset(x) {
  return OFFSETS[x % OFFSETS.length] * gain;
}

export const setGain = (value) => void (gain = value);
export const scaleBy = (factor) => (x) => x * factor;

export class Shapes {
  static Square = class Square {
    static sides = 4;
    static perimeter(side) {
      return Square.sides * side;
    }
  };
}

class Counter {
  #count = 0;

  add(amount) {
    return (this.#count += amount * gain);
  }
}

export class Tally extends Counter {
  #calls = 0;

  add(amount) {
    this.#calls++;
    return super.add(amount);
  }

  get calls() {
    return this.#calls;
  }
}
