// `path.win32`, and the process's mask, which archivers use on every platform.
const attempt = require("./attempt.cjs");
const fs = require("fs");
const path = require("path");

const { win32 } = path;
const PATHS = ["", ".", "/", "a\\b/../c.tar.gz", "..\\..\\a\\", "C:", "c:a\\..\\..", "C:/a/.rc", "\\\\host\\share", "//host/share/a/../..", "\\\\?\\C:\\a", "a/../C:/b", "NUL:a"];
for (const each of PATHS) {
  const answers = [win32.isAbsolute(each), win32.normalize(each), win32.dirname(each), win32.basename(each), win32.extname(each), win32.join("x", each), win32.resolve("C:\\r\\s", each)];
  console.log(JSON.stringify([each, ...answers, ...Object.values(win32.parse(each))]));
}
console.log(win32.relative("C:\\a\\B\\c", "c:\\A\\b\\D"), win32.relative("C:\\a", "D:\\a"), win32.join("/", "/a", "b"), win32.basename("C:\\a.js", ".js"));
console.log(win32.format({ dir: "C:\\a", name: "b", ext: "c" }), win32.toNamespacedPath("C:/a"), win32.toNamespacedPath("//host/share/a"));
console.log(win32.sep, win32.delimiter, win32 === require("path/win32"), win32.posix === path.posix, path.posix === require("path/posix"));
attempt(() => win32.join("a", 1), () => win32.resolve(undefined));

const { fileURLToPath, pathToFileURL } = require("url");
const windows = { windows: true };
for (const each of ["C:\\a b\\#?%é\\", "c:/a/../b.js", "\\\\host\\share\\a", "\\\\?\\UNC\\host\\share\\a", "\\\\?\\C:\\a", "\\\\host", "\\\\\\a"]) {
  attempt(() => [pathToFileURL(each, windows).href, fileURLToPath(pathToFileURL(each, windows), windows)]);
}
for (const each of ["file:///a", "file:///C:/a%5Cb", "file:///C:/a%2fb", "file://xn--bcher-kva/a", "file:///d:/a", "file:///C:/a/b.mjs/../..c", "file:///C:/a/../../%2e./b", "file:///C:/.."]) attempt(() => fileURLToPath(each, windows));
console.log(pathToFileURL("/a\\b", { windows: false }).href, fileURLToPath("file:///C:/a%5Cb", { windows: false }));

const folder = fs.mkdtempSync(path.join(require("os").tmpdir(), "lateral-"));
fs.mkdirSync(folder + "/made");
// Elsewhere Lateral cannot read the mask.
console.log(process.platform !== "linux" || (fs.statSync(folder + "/made").mode & 0o777) === (0o777 & ~process.umask()));
fs.rmSync(folder, { recursive: true });
