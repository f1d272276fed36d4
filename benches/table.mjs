// The Markdown table of a comparison. A result is `{name, node, warm, cold, gpuBytes, gpuShare}`.

const milliseconds = (value) => value.toFixed(value < 100 ? 1 : 0);
const mebibytes = (bytes) => (bytes / 2 ** 20).toFixed(0);
const factor = (value) => `${value.toFixed(2)}×`;
const percent = (share) => `${(100 * share).toFixed(0)}%`;

// Heading, value, format. Factors are node's time over Lateral's, and get a geometric mean.
const COLUMNS = [
  ["Kernel, node (ms)", ({ node }) => node.kernelMs, milliseconds],
  ["Kernel (ms)", ({ warm }) => warm.kernelMs, milliseconds],
  ["Kernel speed-up", ({ node, warm }) => node.kernelMs / warm.kernelMs, factor],
  ["Process, node (ms)", ({ node }) => node.processMs, milliseconds],
  ["Cold (ms)", ({ cold }) => cold?.processMs, milliseconds],
  ["Cold speed-up", ({ node, cold }) => node.processMs / cold?.processMs, factor],
  ["Warm (ms)", ({ warm }) => warm.processMs, milliseconds],
  ["Warm speed-up", ({ node, warm }) => node.processMs / warm.processMs, factor],
  ["Host, node (MiB)", ({ node }) => node.hostBytes, mebibytes],
  ["Host (MiB)", ({ warm }) => warm.hostBytes, mebibytes],
  ["GPU (MiB)", ({ gpuBytes }) => gpuBytes, mebibytes],
  ["Split on GPU", ({ gpuShare }) => gpuShare, percent],
];

const line = (cells) => `| ${cells.join(" | ")} |`;
const cell = (value, format) => (Number.isFinite(value) ? format(value) : "–");

export function headingLines() {
  const headings = line(["Workload", ...COLUMNS.map(([heading]) => heading)]);
  return `${headings}\n|---|${"--:|".repeat(COLUMNS.length)}`;
}

export function resultLine(result) {
  return line([result.name, ...COLUMNS.map(([, value, format]) => cell(value(result), format))]);
}

export function meanLine(results) {
  const mean = (value) =>
    Math.exp(results.reduce((sum, result) => sum + Math.log(value(result)), 0) / results.length);
  const cells = COLUMNS.map(([, value, format]) =>
    format === factor ? cell(mean(value), format) : "",
  );
  return line([`**Geometric mean of ${results.length}**`, ...cells]);
}
