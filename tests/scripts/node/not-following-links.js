const fs = require("fs");
const { join } = require("path");

const { O_CREAT, O_NOFOLLOW, O_TRUNC, O_WRONLY } = fs.constants;
const flag = O_CREAT | O_NOFOLLOW | O_TRUNC | O_WRONLY;
const folder = fs.mkdtempSync(join(require("os").tmpdir(), "lateral-"));
const [file, link] = [join(folder, "file"), join(folder, "link")];
fs.writeFileSync(file, "kept", { flag });
fs.symlinkSync(file, link);
try {
  fs.openSync(link, flag);
} catch (error) {
  console.log(error.code, error.syscall);
}
console.log(fs.readFileSync(file, "utf8"));
fs.rmSync(folder, { recursive: true });
