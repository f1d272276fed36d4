// Answers each line with one: `load MODULE` with a slot of the table, and `run SLOT DATA ARGUMENTS...`
// with the result and the data. Bytes are in hexadecimal, and a 64-bit argument ends in `n`.
import { createInterface } from "node:readline";

const [start, stack] = process.argv.slice(2).map(Number);
const memory = new WebAssembly.Memory({ initial: start / 65536 + 16 });
const table = new WebAssembly.Table({ element: "anyfunc", initial: 1 });

for await (const line of createInterface({ input: process.stdin })) {
  const [verb, subject, hex, ...words] = line.split(" ");
  if (verb === "load") {
    const module = new WebAssembly.Module(Buffer.from(subject, "hex"));
    const { run } = new WebAssembly.Instance(module, { env: { memory, table, stack } }).exports;
    console.log(table.grow(1, run));
    continue;
  }
  const data = Buffer.from(memory.buffer, start, hex.length / 2);
  data.write(hex, "hex");
  const operands = words.map((it) => (it.endsWith("n") ? BigInt(it.slice(0, -1)) : Number(it)));
  console.log(`${table.get(Number(subject))(...operands) ?? 0} ${data.toString("hex")}`);
}
