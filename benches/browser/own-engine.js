// Runs a workload in the browser's own engine, with the little of node that it uses.

onmessage = ({ data: { text, size } }) => {
  let stdout = "";
  const log = (...values) => (stdout += `${values.join(" ")}\n`);
  const started = performance.now();
  new Function("process", "console", text)({ argv: ["node", "script", size] }, { log, error() {} });
  postMessage({ ms: performance.now() - started, stdout });
};
