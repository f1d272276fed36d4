// `console.table`. A column is a list of texts: its heading, then its cells.

function showCell(value) {
  const isWide =
    typeof value === "object" && value !== null && !isArray(value) && !isTypedArray(value);
  const view = newView(isWide && enumerableOwnKeys(value).length > 2 ? -1 : 0);
  view.maxArrayLength = 3;
  view.breakLength = Infinity;
  return showValue(view, value, 0);
}

function setCell(cells, row, text) {
  while (cells.length < row) __append(cells, "");
  __define(cells, row, text);
}

function collectionColumns(collection) {
  const pairs = tablePairs(__load(collection, OBJECT_FIELDS), 0, Infinity);
  const isMap = __class(collection) === CLASS_MAP;
  const indexes = ["(iteration index)"];
  const keys = [isMap ? "Key" : "Values"];
  const values = ["Values"];
  for (let k = 0; k < pairs.length; k++) {
    __append(indexes, `${k}`);
    __append(keys, showCell(pairs[k][0]));
    if (isMap) __append(values, showCell(pairs[k][1]));
  }
  return isMap ? [indexes, keys, values] : [indexes, keys];
}

function recordColumns(data, wanted) {
  const rowKeys = enumerableOwnKeys(data);
  // An object, so that integer headings come first, in order.
  const byHeading = newObject(null);
  const primitives = ["Values"];
  for (let row = 1; row <= rowKeys.length; row++) {
    const record = data[rowKeys[row - 1]];
    const isRecord = __hasTag(record, TAG_OBJECT);
    if (!isRecord && wanted === undefined) {
      setCell(primitives, row, showCell(record));
      continue;
    }
    const headings = wanted ?? enumerableOwnKeys(record);
    for (let k = 0; k < headings.length; k++) {
      const heading = `${headings[k]}`;
      const cell = isRecord && hasOwn(record, heading) ? showCell(record[heading]) : "";
      setCell((byHeading[heading] ??= [heading]), row, cell);
    }
  }
  const columns = [joinLists(["(index)"], rowKeys)];
  const headings = ownKeys(byHeading);
  for (let k = 0; k < headings.length; k++) __append(columns, byHeading[headings[k]]);
  if (primitives.length > 1) __append(columns, primitives);
  return columns;
}

function drawTable(columns) {
  const rowCount = columns[0].length;
  const rules = [];
  for (let c = 0; c < columns.length; c++) {
    const cells = columns[c];
    let width = 0;
    for (let row = 0; row < cells.length; row++) width = __max(width, displayWidth(cells[row]));
    while (cells.length < rowCount) __append(cells, "");
    for (let row = 0; row < rowCount; row++) cells[row] += spaces(width - displayWidth(cells[row]));
    __append(rules, repeatString("─", width + 2));
  }
  let text = `┌${joinStrings(rules, "┬")}┐\n`;
  for (let row = 0; row < rowCount; row++) {
    for (let c = 0; c < columns.length; c++) text += `│ ${columns[c][row]} `;
    text += row === 0 ? `│\n├${joinStrings(rules, "┼")}┤\n` : "│\n";
  }
  return `${text}└${joinStrings(rules, "┴")}┘`;
}

function formatTable(data, wanted) {
  if (wanted !== undefined && !isArray(wanted)) {
    throwArgumentType("properties", "an instance of Array", wanted);
  }
  if (typeof data !== "object" || data === null) return showArgument(data);
  const isCollection = __class(data) === CLASS_MAP || __class(data) === CLASS_SET;
  return drawTable(isCollection ? collectionColumns(data) : recordColumns(data, wanted));
}
