const attempt = require("./attempt.cjs");
const path = require("path");
const { fileURLToPath, pathToFileURL } = require("url");

for (const each of ["", ".", "..", "/", "//", "a", "a/", "/a", "/a/b.c.d", "a//b/", "../a/../..", "/../a/.", ".rc", "a/.rc.js", "a.", "./", "a/..", "/a.b/c"]) {
  const { root, dir, base, ext, name } = path.parse(each);
  const answers = [path.normalize(each), path.dirname(each), path.basename(each), path.extname(each), path.join("x", each), path.resolve("/r/s", each)];
  console.log(JSON.stringify([each, ...answers, root, dir, base, ext, name]));
}
console.log(path.relative("/a/b/c", "/a/d"), path.relative("/", "/a"), path.relative("a", "a"), path.join(), path.basename("/a/b.js", ".js"));
console.log(path.format({ dir: "/a", name: "b", ext: "c" }), path.format({ root: "/", base: "b" }), path.resolve() === process.cwd(), path === require("path/posix"));

const url = pathToFileURL("/a b/é#%?.js");
console.log(url.href, fileURLToPath(url), fileURLToPath("file:///a%20b/"));
for (const each of ["data.csv", "../x y/./z?q=1#h", ".", "..", "/top", "", "?q", "file:///other"]) {
  const { href, pathname, search, hash } = new URL(each, "file:///a/b/main.mjs");
  console.log(href, pathname, search, hash);
}
attempt(
  () => path.join("a", 1),
  () => path.resolve(undefined),
  () => new URL("data.csv"),
  () => fileURLToPath("file:///a%2Fb"),
);
