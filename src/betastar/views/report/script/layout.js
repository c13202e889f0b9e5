// Where a figure's panels, key and note go in a box of some size. Lengths are in the drawing's own pixels.

import { LINE_HEIGHT, shortened, textWidth, wrapped } from "./lettering.js";
import { clamp, total } from "./numbers.js";

export const KEY_MARK = 20;
// From this width, lines are named at their ends and need no key.
const WIDE = 500;
const PANEL_GAP = 10;
// How far a panel may be scaled: down in width, and up if it keeps its shape.
const MOST_SHRUNK = 0.9;
const MOST_ENLARGED = 1.25;
// In a wide box a panel grows this much taller of its own accord.
const LEAST_STRETCHED = 1.15;

// From 0 at an axis's start to 1 at its end.
export function placeOn({ span: [start, end], log }, value) {
  return log ? Math.log(value / start) / Math.log(end / start) : (value - start) / (end - start);
}

export function tickWidth({ ticks }) {
  return Math.max(0, ...ticks.flatMap(([, label]) => label.split("\n").map((line) => textWidth(line))));
}

export function tickHeight({ ticks }) {
  return LINE_HEIGHT * Math.max(0, ...ticks.map(([, label]) => label && label.split("\n").length));
}

function marginsOf({ x, y, marks, tracks, title }, labelText) {
  const labels = marks.filter(({ kind }) => kind === "Label");
  const beyond = labels.filter((label) => placeOn(x, label.x) > 1);
  const hasWordsAbove =
    title || tracks.length || labels.some((label) => label.dy < 0 && placeOn(y, label.y) > 0.99);
  return {
    left: tickWidth(y) + (y.title ? 26 : 10),
    right: Math.max(14, ...beyond.map((label) => 16 + textWidth(labelText(label), "bold"))),
    top: hasWordsAbove ? 20 : 8,
    bottom: 8 + tickHeight(x) + (x.title ? 15 : 0),
  };
}

// Entries in even columns, row by row.
function keyLayout(key, width) {
  const entries = key.map((entry) => ({ ...entry, lines: wrapped(entry.text, width - KEY_MARK) }));
  const widest = Math.max(0, ...entries.flatMap(({ lines }) => lines.map((line) => textWidth(line))));
  const columns = Math.max(1, Math.floor((width + 12) / (widest + KEY_MARK + 12)));
  let [top, height] = [0, 0];
  entries.forEach((entry, at) => {
    if (at % columns === 0) top = height;
    Object.assign(entry, { left: (at % columns) * (widest + KEY_MARK + 12), top });
    height = Math.max(height, top + 2 + LINE_HEIGHT * entry.lines.length);
  });
  return { entries, height: height && height + 6 };
}

// Panels in one column share their side margins, and those in one row the others.
function gridMargins({ panels, columns }, labelText) {
  const margins = panels.map((panel) => marginsOf(panel, labelText));
  const widest = (side, column) =>
    Math.max(...margins.filter((_, at) => at % columns === column).map((margin) => margin[side]));
  return {
    columns: Array.from({ length: columns }, (_, at) => ({
      left: widest("left", at),
      right: widest("right", at),
    })),
    rows: margins
      .map((margin, at) => ({ ...margin, height: panels[at].size[1] }))
      .filter((_, at) => at % columns === 0),
  };
}

// The start of each of several lengths that are laid end to end, with a margin before and after each.
function laidEndToEnd(origin, lengths) {
  let end = origin;
  return lengths.map(([before, length, after]) => {
    const start = end + before;
    end = start + length + after;
    return start;
  });
}

// The result is about as large as the figure's own size or larger, and fills the box where it can.
export function layOut(figure, boxWidth, boxHeight) {
  const { keeps_shape: keepsShape, size } = figure.panels[0];
  const isNamed = boxWidth >= WIDE && figure.panels.some(({ marks }) => marks.some((mark) => mark.in_full));
  const labelText = (label) => (isNamed && label.in_full ? shortened(label.in_full) : label.text);
  const { columns, rows } = gridMargins(figure, labelText);

  const [designedWidth, beside] = [
    columns.length * size[0],
    total(columns.map(({ left, right }) => left + right)),
  ];
  const width = Math.max(boxWidth, beside + designedWidth * MOST_SHRUNK);
  const across = Math.min((width - beside) / designedWidth, keepsShape ? MOST_ENLARGED : Infinity);

  const [key, note] = [keyLayout(isNamed ? [] : figure.key, width), wrapped(figure.note, width)];
  const below = key.height + LINE_HEIGHT * note.length;
  const designedHeight = total(rows.map(({ height }) => height));
  const fixed = total(rows.map(({ top, bottom }) => top + bottom + PANEL_GAP)) + below;
  const least = keepsShape ? across : clamp(across, 1, LEAST_STRETCHED);
  const down = keepsShape ? across : Math.max((boxHeight - fixed) / designedHeight, least);
  const height = fixed + designedHeight * down;

  const indent = (width - beside - designedWidth * across) / 2;
  const lefts = laidEndToEnd(
    indent,
    columns.map(({ left, right }) => [left, size[0] * across, right]),
  );
  const tops = laidEndToEnd(
    0,
    rows.map((row) => [row.top, row.height * down, row.bottom + PANEL_GAP]),
  );
  const boxes = figure.panels.map((panel, at) => ({
    left: lefts[at % columns.length],
    top: tops[Math.floor(at / columns.length)],
    width: size[0] * across,
    height: panel.size[1] * down,
  }));
  const words = {
    labelText,
    key: key.entries,
    keyTop: height - below,
    note,
    noteTop: height - below + key.height,
  };
  return { width, height, leastHeight: fixed + designedHeight * least, boxes, ...words };
}
