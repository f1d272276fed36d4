const { Console } = require("console");
const { Writable } = require("stream");

function sink(name) {
  return new Writable({
    write(chunk, encoding, done) {
      process.stdout.write(`${name}: ${JSON.stringify(`${chunk}`)}\n`);
      done();
    },
  });
}

const own = new Console(sink("out"), sink("err"));
const { log, error, group, groupEnd, count, table } = own;
console.group("the global one is apart");
group("title");
log("%d items\nin two lines", 2, { a: [1] });
groupEnd();
error(new Map([[1, 2]]));
count();
count();
console.count();
console.groupEnd();
table([{ a: 1 }]);
own.assert(false, "noted");

const styled = Console({ stdout: sink("both"), groupIndentation: 4, inspectOptions: { depth: 0 } });
styled.group();
styled.warn({ a: { b: 1 } });
styled.dir({ a: { b: 1 } });
new Console({ stdout: sink("colours"), colorMode: true }).log(1, "text");

class Prefixed extends Console {
  log(...values) {
    super.log(">", ...values);
  }
}
new Prefixed(process.stdout).log("subclass");
new Console(new Writable({ write: (chunk, encoding, done) => done(new Error("lost")) })).log("quiet");
console.log(own instanceof Console, console instanceof Console, {} instanceof Console, Object.keys(own).length);
try {
  new Console({});
} catch (failure) {
  console.log(failure.code, failure.message);
}
