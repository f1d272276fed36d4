// The `console` object, and the methods of each `console.Console`.

// `write(isError, text)` and the inspector's `options` for each stream are for a `console.Console`.
function newConsoleState(write, indentation, options) {
  const counts = newObject(null);
  const timers = newObject(null);
  return { margin: "", counts, timers, write, indentation, options };
}

function printLine(state, stream, text) {
  const { margin } = state;
  if (margin !== "") text = margin + indentLaterLines(text, margin);
  if (state.write !== undefined) return void state.write(stream === STDERR, text + "\n");
  const { write } = stream === STDOUT ? standardOutput : standardError;
  // Scripts capture output by replacing a stream's `write`.
  if (write === streamMethods.write) writeOutput(stream | BY_CONSOLE, text + "\n");
  else __call(write, stream === STDOUT ? standardOutput : standardError, text + "\n");
}

function printValues(state, stream, values) {
  const options = state.options?.[stream - STDOUT];
  const text =
    options === undefined ? formatArguments(values) : formatWithViewOptions(options, values);
  printLine(state, stream, text);
}

function printWarning(message) {
  loadNodeFile("process").process.emitWarning(message);
}

function startGroup(state, labels) {
  if (labels.length > 0) printValues(state, STDOUT, labels);
  state.margin += state.indentation;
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

function printTimer(state, method, label, values) {
  const start = state.timers[label];
  if (start === undefined) return printWarning(`No such label '${label}' for console.${method}()`);
  const elapsed = showDuration(__host.now() - start);
  printValues(state, STDOUT, joinLists(["%s: %s", label, elapsed], values));
}

function consoleMethods(state) {
  return {
    log(...values) {
      printValues(state, STDOUT, values);
    },
    warn(...values) {
      printValues(state, STDERR, values);
    },
    dir(value = undefined, options = undefined) {
      const view = usualView();
      view.customInspect = false;
      applyViewOptions(view, state.options?.[0]);
      printLine(state, STDOUT, showValue(applyViewOptions(view, options), value, 0));
    },
    time(label = "default") {
      label = `${label}`;
      if (label in state.timers) printWarning(`Label '${label}' already exists for console.time()`);
      else state.timers[label] = __host.now();
    },
    timeEnd(label = "default") {
      label = `${label}`;
      printTimer(state, "timeEnd", label, []);
      delete state.timers[label];
    },
    timeLog(label = "default", ...values) {
      printTimer(state, "timeLog", `${label}`, values);
    },
    trace(...values) {
      const message = formatArguments(values);
      const stack = plainText(newTypeError("").stack);
      const frames = substring(stack, stringIndexOf(stack + "\n", "\n", 0), stack.length);
      printLine(state, STDERR, (message === "" ? "Trace" : "Trace: " + message) + frames);
    },
    assert(condition = undefined, ...values) {
      if (condition) return;
      if (values.length === 0) return printLine(state, STDERR, "Assertion failed");
      values[0] = `Assertion failed: ${values[0]}`;
      printValues(state, STDERR, values);
    },
    // Output is treated as a file, which cannot be cleared.
    clear() {},
    count(label = "default") {
      label = `${label}`;
      state.counts[label] = (state.counts[label] ?? 0) + 1;
      printLine(state, STDOUT, `${label}: ${state.counts[label]}`);
    },
    countReset(label = "default") {
      label = `${label}`;
      if (label in state.counts) delete state.counts[label];
      else printWarning(`Count for '${label}' does not exist`);
    },
    group(...labels) {
      startGroup(state, labels);
    },
    groupEnd() {
      state.margin = spaces(state.margin.length - state.indentation.length);
    },
    table(data = undefined, properties = undefined) {
      printLine(state, STDOUT, formatTable(data, properties));
    },
    debug(...values) {
      printValues(state, STDOUT, values);
    },
    info(...values) {
      printValues(state, STDOUT, values);
    },
    dirxml(...values) {
      printValues(state, STDOUT, values);
    },
    error(...values) {
      printValues(state, STDERR, values);
    },
    groupCollapsed(...labels) {
      startGroup(state, labels);
    },
  };
}

const consoleObject = consoleMethods(newConsoleState(undefined, "  ", undefined));
defineToStringTag(consoleObject, "console");
defineGlobal("console", consoleObject);
