#!/usr/bin/env node
// Each kind of type is erased, also where what is left could be read in another way.
declare const missing: number;
declare global {
  var é: "😀";
}
declare module "nowhere";
interface Shape<in out T = string> extends Array<T> {
  area(): number;
}
type Pair<A, B> = readonly [first: A, second?: B];
namespace Types.Inner {
  export type Name = string;
}

function overloaded(value: string): string;
function overloaded(value: number): number;
function overloaded(this: unknown, value: unknown, unused?: Pair<1, 2>, ...rest: number[]) {
  return [value, rest];
}
let late!: number;
late = <number>(<unknown>5);
console.log(overloaded<string>("a"), overloaded.length, late!, (late as number)++, late);

abstract class Base<T> extends Array<T> implements Shape<T>, Iterable<T> {
  [key: string]: unknown;
  declare hidden: string;
  abstract sides: number;
  abstract area(): number;
  private static readonly count?: number = 2;
  get: string
  protected *numbers<U>(): Generator<number> {
    yield Base.count!;
  }
  maybe?(): void {}
  first = 1
  public ["computed"]!: string
  second = 2 as number
  ["third"]?: number
}
class Square extends Base<number> {
  sides = 4 satisfies number;
  override area(): number {
    return [...this.numbers!()][0];
  }
}
console.log(new Square(), new Square().area());

const identity = <T,>(value: T): T => value;
const tall = async <
  T,
>(value: T): Promise<
  T
> => value;
function returnsArrow() {
  return <T
  >(value: T) => value;
}
const object = () => <Shape>{ a: 1 };
console.log(identity<number>, tall(1), returnsArrow()(2), object(), identity?.<1>(1));
console.log(1 + 2 as number + 3, late! / 2 / 3, String.raw<[]>`a${late as number}`);

const unfinished = identity as unknown
(console.log)("a new statement")
const before = identity
type Between = 1
(console.log)("another")
console.log(unfinished === before);
try {
  throw 1;
} catch (error: unknown) {
  console.log(error);
}
const add = (a: number, b?: number): number => a + (b ?? 0);
console.log((0, eval)(`${add}`)(1, 2));
