// The cells of a table, and their folding where they do not fit.
// A table has `title`, `caption` and `columns`, and may name the `methods` or the `groups` of its rows.

import { html, refill, unbroken } from "./dom.js";
import { total } from "./numbers.js";
import { choose, state, toggleMethod } from "./state.js";
import { joined } from "./words.js";

// Words may wrap, but not into fewer letters than this.
const NARROWEST_WORDS = 16;
// The widest table, in the screen's pixels, that fits A4 in the smaller type of print.
const PAPER_WIDTH = 860;
// The padding, in pixels, that a cell gives up when its table is folded.
const FOLDING_SAVES = 7;

// `pinned` rows stand below the others.
export function drawGrid(grid, table, rows, pinned, palette) {
  const headings = table.columns.map((column) => headingCell(column, rows));
  const drawRow = (row) => bodyRow(table, row, palette);
  refill(
    grid,
    html("thead", {}, html("tr", {}, headings)),
    html("tbody", {}, rows.map(drawRow)),
    html("tfoot", {}, pinned.map(drawRow)),
  );
}

// A method's name after its colour, if it has one.
export function nameButton(text, colour, attributes) {
  return html(
    "button.name",
    { type: "button", style: colour && `--key: var(--${colour})`, ...attributes },
    text,
  );
}

// A spread may move to a line of its own, and a long file name may break between its parts.
function valueOf({ cells, bold, numeric }, row) {
  const text = cells[row];
  if (!numeric) return mayWrap(text) ? text.split(/(?<=[/_])/).map((part) => [part, html("wbr")]) : text;
  const [value, spread] = text.split(/(?= ± )/);
  return [
    bold?.[row] ? html("b", {}, value) : value,
    spread && [html("wbr"), html("span.spread", {}, spread)],
  ];
}

// What the headings and the daggers mean, as pairs of a label and its words. Each is said once.
export function meaningsOf({ columns }) {
  const explained = columns.filter(({ meaning }) => meaning);
  const labels = new Map(explained.map(({ heading, meaning }) => [meaning, `${oneLine(heading)}: `]));
  return [...labels].map(([meaning, label]) => [meaning.startsWith("†") ? "" : label, meaning]);
}

export function oneLine(heading) {
  return heading.replace(/\n(β = .*)/, " ($1)").replaceAll("\n", " ");
}

function cellClass({ numeric, stale }) {
  return joined(numeric ? "number" : "text", stale && "stale");
}

const mayWrap = (text) => text.length > NARROWEST_WORDS;

function headingCell(column, rows) {
  const look = { scope: "col", title: column.meaning || null, class: cellClass(column) };
  const cell = html("th", look, unbroken(column.heading));
  if (!column.numeric && rows.some((row) => mayWrap(column.cells[row])))
    cell.style.minWidth = `${2 + NARROWEST_WORDS / 2}rem`;
  return cell;
}

// Pressing a row opens its group, or else selects its method.
function bodyRow({ columns, methods, groups }, row, palette) {
  const [method, group] = [methods?.[row], groups?.[row]];
  const nameColumn = groups ? columns[0] : methods && columns.find(({ key }) => key === "method");
  const isChosen = groups ? group === state.group : state.methods.includes(method);
  const cells = columns.map((column) => {
    const text = column.cells[row];
    const content =
      column === nameColumn
        ? nameButton(text, palette.get(method), { "aria-pressed": `${isChosen}` })
        : valueOf(column, row);
    const data = {
      "data-key": column.key,
      "data-heading": oneLine(column.heading),
      "data-outcome": column.key === "outcome" && text,
      "data-moved": column.moved?.[row],
    };
    return html("td", { ...data, class: cellClass(column), "data-wraps": mayWrap(text) }, content);
  });
  const element = html(
    "tr",
    { "data-method": method, "data-group": group, class: isChosen && "chosen" },
    cells,
  );
  if (nameColumn)
    element.addEventListener("click", () => (groups ? choose({ group }) : toggleMethod(method)));
  return element;
}

// None is ever cut or scrolled. A table that is too wide is folded, with each name above its numbers.
// If those do not fit on one line either, every value stands beside its own heading.
export function fitGrid(grid) {
  const available = state.printing ? PAPER_WIDTH : grid.parentElement?.clientWidth;
  if (!available || !grid.isConnected) return;
  grid.className = "measured";
  const needed = grid.offsetWidth;
  const numbers = [...grid.tHead.querySelectorAll(".number")].map((cell) => cell.offsetWidth - FOLDING_SAVES);
  const hasOneName = grid.tHead.querySelectorAll(".text").length === 1;
  const canFold = hasOneName && total(numbers) <= available;
  grid.style.setProperty("--columns", numbers.map((width) => `minmax(0, ${width}fr)`).join(" "));
  if (needed <= available) grid.className = "";
  else grid.className = canFold ? "folded" : "labelled";
  // Room is asked for once, so that cards do not shift while a slider moves.
  const room = (grid.closest(".stack") ?? grid.closest(".card")).style;
  if (!room.getPropertyValue("--needed")) room.setProperty("--needed", `${needed}px`);
}
