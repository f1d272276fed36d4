// The `console` object.

let groupMargin = "";
const consoleCounts = newObject(null);
const consoleTimers = newObject(null);

function printLine(stream, text) {
  if (groupMargin !== "") text = groupMargin + indentLaterLines(text, groupMargin);
  const { write } = stream === STDOUT ? standardOutput : standardError;
  // Scripts capture output by replacing a stream's `write`.
  if (write === streamMethods.write) writeOutput(stream | BY_CONSOLE, text + "\n");
  else __call(write, stream === STDOUT ? standardOutput : standardError, text + "\n");
}

function printWarning(message) {
  loadNodeFile("process").process.emitWarning(message);
}

function startGroup(labels) {
  if (labels.length > 0) printLine(STDOUT, formatArguments(labels));
  groupMargin += "  ";
}

// To three decimals, in which `thousandths` is a whole number.
function withThreeDecimals(thousandths) {
  return `${__floor(thousandths / 1000)}.${padWithZeros(`${thousandths % 1000}`, 3)}`;
}

function showDuration(milliseconds) {
  if (milliseconds < 1000) return `${__floor(milliseconds * 1000 + 0.5) / 1000}ms`;
  const rounded = __floor(milliseconds + 0.5);
  if (rounded < 60000) return withThreeDecimals(rounded) + "s";
  const seconds = padWithZeros(withThreeDecimals(rounded % 60000), 6);
  const minutes = __floor(rounded / 60000);
  if (minutes < 60) return `${minutes}:${seconds} (m:ss.mmm)`;
  return `${__floor(minutes / 60)}:${padWithZeros(`${minutes % 60}`, 2)}:${seconds} (h:mm:ss.mmm)`;
}

function printTimer(method, label, values) {
  const start = consoleTimers[label];
  if (start === undefined) return printWarning(`No such label '${label}' for console.${method}()`);
  const elapsed = showDuration(__host.now() - start);
  printLine(STDOUT, formatArguments(joinLists(["%s: %s", label, elapsed], values)));
}

const consoleObject = {
  log(...values) {
    printLine(STDOUT, formatArguments(values));
  },
  warn(...values) {
    printLine(STDERR, formatArguments(values));
  },
  dir(value = undefined, options = undefined) {
    const view = usualView();
    view.customInspect = false;
    printLine(STDOUT, showValue(applyViewOptions(view, options), value, 0));
  },
  time(label = "default") {
    label = `${label}`;
    if (label in consoleTimers) printWarning(`Label '${label}' already exists for console.time()`);
    else consoleTimers[label] = __host.now();
  },
  timeEnd(label = "default") {
    label = `${label}`;
    printTimer("timeEnd", label, []);
    delete consoleTimers[label];
  },
  timeLog(label = "default", ...values) {
    printTimer("timeLog", `${label}`, values);
  },
  trace(...values) {
    const message = formatArguments(values);
    const stack = plainText(newTypeError("").stack);
    const frames = substring(stack, stringIndexOf(stack + "\n", "\n", 0), stack.length);
    printLine(STDERR, (message === "" ? "Trace" : "Trace: " + message) + frames);
  },
  assert(condition = undefined, ...values) {
    if (condition) return;
    if (values.length === 0) return printLine(STDERR, "Assertion failed");
    values[0] = `Assertion failed: ${values[0]}`;
    printLine(STDERR, formatArguments(values));
  },
  // Output is treated as a file, which cannot be cleared.
  clear() {},
  count(label = "default") {
    label = `${label}`;
    consoleCounts[label] = (consoleCounts[label] ?? 0) + 1;
    printLine(STDOUT, `${label}: ${consoleCounts[label]}`);
  },
  countReset(label = "default") {
    label = `${label}`;
    if (label in consoleCounts) delete consoleCounts[label];
    else printWarning(`Count for '${label}' does not exist`);
  },
  group(...labels) {
    startGroup(labels);
  },
  groupEnd() {
    groupMargin = spaces(groupMargin.length - 2);
  },
  table(data = undefined, properties = undefined) {
    printLine(STDOUT, formatTable(data, properties));
  },
  debug(...values) {
    printLine(STDOUT, formatArguments(values));
  },
  info(...values) {
    printLine(STDOUT, formatArguments(values));
  },
  dirxml(...values) {
    printLine(STDOUT, formatArguments(values));
  },
  error(...values) {
    printLine(STDERR, formatArguments(values));
  },
  groupCollapsed(...labels) {
    startGroup(labels);
  },
};
defineToStringTag(consoleObject, "console");
defineGlobal("console", consoleObject);
