// Groups, counters, tables and a replaced stream.
console.group("outer");
console.log("two\nlines", { a: 1 });
console.group();
console.info("%s=%d%%", "rate", "4.5", "left over");
console.groupEnd();
console.groupEnd();
console.count();
console.count();
console.countReset();
console.count();
console.table([{ a: 1, b: "x" }, { b: [1, 2], c: { d: 1 } }, 5]);
console.table(new Map([["日本", 1]]));
console.table({ row: { a: 1, b: 2 } }, ["b"]);

const { write } = process.stdout;
const captured = [];
process.stdout.write = (text) => captured.push(text);
console.log("hidden", 1);
process.stdout.write = write;
process.stdout.write(JSON.stringify(captured) + "\n");
