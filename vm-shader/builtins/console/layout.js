// Arranges an object's formatted entries on one line, in columns, or one to a line. The thresholds
// are those that node's output shows.

// Lists of more entries than this may be set in columns.
const FEWEST_ENTRIES_FOR_COLUMNS = 7;
const COLUMN_GAP = 2;

// Aims at a block about as tall as it is wide, given that a character is 2.5 times as tall.
function columnCount(view, widths, entryCount) {
  let total = 0;
  let widest = 0;
  for (let k = 0; k < widths.length; k++) {
    total += widths[k] + COLUMN_GAP;
    widest = __max(widest, widths[k]);
  }
  const cell = widest + COLUMN_GAP;
  const room = view.breakLength - view.indent;
  const oneEntryDominates = widest > 6 && total / cell <= 5;
  if (3 * cell >= room || oneEntryDominates) return 1;
  const typicalCell = __max(cell - 3 - __sqrt(cell - total / entryCount), 1);
  const square = __floor(__sqrt(2.5 * typicalCell * widths.length) / typicalCell + 0.5);
  return __min(__min(square, __floor(room / cell)), __min(4 * view.compact, 15));
}

function holdsOnlyNumbers(list, count) {
  for (let k = 0; k < count; k++) {
    const element = list[k];
    if (!__isNumber(element) && !__hasTag(element, TAG_BIGINT)) return false;
  }
  return true;
}

// The rows that `entries` make, or `entries` itself if columns do not suit them.
function setInColumns(view, entries, list) {
  const count = entries.length > view.maxArrayLength ? entries.length - 1 : entries.length;
  const widths = [];
  for (let k = 0; k < count; k++) {
    __append(widths, displayWidth(view.colors ? withoutColors(entries[k]) : entries[k]));
  }
  const columns = columnCount(view, widths, entries.length);
  if (!(columns > 1)) return entries;

  const columnWidths = [];
  for (let k = 0; k < count; k++) {
    if (k < columns) __append(columnWidths, widths[k]);
    else columnWidths[k % columns] = __max(columnWidths[k % columns], widths[k]);
  }
  const alignsRight = holdsOnlyNumbers(list, entries.length);
  const rows = [];
  let row = "";
  for (let k = 0; k < count; k++) {
    const padding = spaces(columnWidths[k % columns] - widths[k]);
    row += alignsRight ? padding + entries[k] : entries[k];
    if ((k + 1) % columns === 0 || k + 1 === count) {
      __append(rows, row);
      row = "";
    } else {
      row += alignsRight ? ", " : ", " + padding;
    }
  }
  if (count < entries.length) __append(rows, entries[count]);
  return rows;
}

function fitsOnOneLine(view, outline, entries) {
  let length = view.indent + outline.head.length + outline.open.length + 10;
  for (let k = 0; k < entries.length && length <= view.breakLength; k++) {
    if (hasText(entries[k], "\n")) return false;
    length += (view.colors ? withoutColors(entries[k]) : entries[k]).length + 2;
  }
  return length <= view.breakLength && !hasText(outline.head, "\n");
}

// Only the innermost `view.compact` levels of nesting may share a line.
function layOutEntries(view, outline, entries, value, level) {
  const start = outline.head === "" ? outline.open : outline.head + " " + outline.open;
  let rows = entries;
  if (view.compact >= 1) {
    if (outline.isList && entries.length >= FEWEST_ENTRIES_FOR_COLUMNS) {
      rows = setInColumns(view, entries, value);
    }
    const isInnermost = view.latestLevel - level < view.compact;
    if (isInnermost && rows.length === entries.length && fitsOnOneLine(view, outline, rows)) {
      return `${start} ${joinStrings(rows, ", ")} ${outline.close}`;
    }
  }
  const margin = "\n" + spaces(view.indent);
  return `${start}${margin}  ${joinStrings(rows, `,${margin}  `)}${margin}${outline.close}`;
}
