// A table in its card, a page of rows at a time, so that one of any length is quick and nothing scrolls.

import { button, menu } from "./controls.js";
import { card, fill, html, refill, unbroken } from "./dom.js";
import { copyButton, tableContents } from "./export.js";
import { drawGrid, fitGrid, meaningsOf } from "./grid.js";
import { amount, choose, setting, state, watch } from "./state.js";
import { grouped } from "./words.js";

const PAGE = 15;
const LONG_PAGE = 300;
// So that a record's signature is on the first screen.
const OUTCOMES_PAGE = 8;
const LEAST_ROW_HEIGHT = 27;
const PRINTED_LIST = 1000;
// A last page of a few rows is not worth turning to.
const ONE_PAGE = { screen: 18, paper: 20 };

const shownIn = new WeakMap();

// Gives the card, and a function that shows a table in it, with the order of its rows.
export function tableCard(kind, { id, name }, palette) {
  const keys = { start: `row.${id}`, isLong: `long.${id}`, method: `only.${id}` };
  const view = { table: null, order: [], keys };
  const [grid, pager, notes] = [
    html("table"),
    html("nav.pager", { "aria-label": "Rows" }),
    html("div.explanation"),
  ];
  const copy = copyButton("the table", () => tableContents(...listed(view)));
  const element = card(kind, { id, name }, copy, html("div", {}, grid), pager, notes);
  shownIn.set(element, view);

  function update() {
    const [{ title, scope }, rows] = listed(view);
    const [wanted, isLong] = [amount(keys.start) ?? 0, setting(keys.isLong) !== null];
    const size = pageSize(kind, view.table, rows.length, isLong);
    const start = state.printing || wanted >= rows.length ? 0 : wanted - (wanted % size);
    element.querySelector("h3").textContent = title;
    fill(element.querySelector(".scope"), unbroken(scope));
    element.classList.toggle("long", isLong);
    const page = rows.slice(start, start + Math.min(size, rowsToDraw(grid)));
    const pinned = selectedRows(view).filter((row) => !page.includes(row));
    drawGrid(grid, view.table, page, pinned, palette);
    if (state.printing && kind === "list") grid.tHead.prepend(runningTitle(title, scope, view.table));
    refill(pager, (rows.length > size || isLong) && pageControls(rows.length, start, size, isLong, keys));
    // Measuring would double the time of a move, and only a folded table cannot do without it.
    if (!state.sliding || grid.className) fitGrid(grid);
  }

  function show(table, order = [...table.columns[0].cells.keys()]) {
    const isFirst = !view.table;
    Object.assign(view, { table, order });
    fill(notes, explanation(table));
    if (!isFirst) return update();
    if (repeatsMethods(table)) copy.before(methodFilter(table.methods, keys));
    watch(element, [...Object.values(keys), "methods", "group", "sliding", "printing"], update);
    watch(element, ["placed"], () => fitGrid(grid));
  }

  new ResizeObserver(() => requestAnimationFrame(() => fitGrid(grid))).observe(grid.parentElement);
  return [element, show];
}

export function fixedTable(table, palette, kind = "table", order = undefined) {
  const [element, show] = tableCard(kind, table, palette);
  show(table, order);
  return element;
}

// Whole copies of the tables in `container` of which only the first page is printed there.
export function longTablesWhole(container, palette) {
  return [...container.querySelectorAll(".card:not(.list):has(table)")].flatMap((card) => {
    const [table, rows] = listed(shownIn.get(card));
    return rows.length > ONE_PAGE.paper ? [fixedTable({ ...table, id: null }, palette, "list", rows)] : [];
  });
}

export function methodMenu(methods, onchoose) {
  const options = [...new Set(methods)].map((method) => [method, method]);
  const select = menu("Method", [["", "All methods"], ...options], "", onchoose);
  select.hidden = options.length < 2;
  return select;
}

function methodFilter(methods, keys) {
  const select = methodMenu(methods, (method) =>
    choose({ [keys.method]: method || null, [keys.start]: null }),
  );
  watch(select, [keys.method], () => (select.value = setting(keys.method) ?? ""));
  return select;
}

function repeatsMethods({ methods }) {
  return Boolean(methods) && new Set(methods).size < methods.length;
}

// The table and its rows, or only those of the method that the reader has asked for.
function listed({ table, order, keys }) {
  const method = setting(keys.method);
  if (!table.methods?.includes(method)) return [table, order];
  const rows = order.filter((row) => table.methods[row] === method);
  return [{ ...table, title: `${table.title}: ${method}` }, rows];
}

// They stay in view on every page, if each method has one row.
function selectedRows({ table, order }) {
  if (!state.methods.length || !table.methods || repeatsMethods(table)) return [];
  return order.filter((row) => state.methods.includes(table.methods[row]));
}

// While a slider moves, rows below the window wait, and the table keeps its height without them.
function rowsToDraw({ parentElement: frame }) {
  const isHurried = state.sliding && frame.closest(".long");
  const { top, height } = isHurried ? frame.getBoundingClientRect() : {};
  frame.style.minHeight = isHurried ? `${height}px` : "";
  return isHurried ? Math.max(Math.ceil((innerHeight - top) / LEAST_ROW_HEIGHT), 1) : Infinity;
}

// On paper a list runs on where it stands, and any other long table at the end.
function pageSize(kind, { printed_rows = PRINTED_LIST }, rows, isLong) {
  if (state.printing && kind === "list") return printed_rows;
  if (state.printing) return rows <= ONE_PAGE.paper ? ONE_PAGE.paper : PAGE;
  if (isLong) return LONG_PAGE;
  if (kind === "outcomes") return OUTCOMES_PAGE;
  return rows <= ONE_PAGE.screen ? LONG_PAGE : PAGE;
}

function pageControls(rows, start, size, isLong, keys) {
  const end = Math.min(start + size, rows);
  return [
    html("span", {}, `Rows ${grouped(start + 1)}–${grouped(end)} of ${grouped(rows)}`),
    button("Previous", () => choose({ [keys.start]: start - size || null }), { disabled: start === 0 }),
    button("Next", () => choose({ [keys.start]: end }), { disabled: end === rows }),
    button(isLong ? "Fewer" : "More", () => choose({ [keys.isLong]: isLong ? null : 1 })),
  ];
}

// On paper, a table's head is repeated on each of its pages.
function runningTitle(title, scope, { columns }) {
  const cell = html("td", { colspan: columns.length }, html("h3", {}, title), html("p.scope", {}, scope));
  return html("tr.running", {}, cell);
}

function explanation(table) {
  const meanings = meaningsOf(table).map(([label, meaning]) => [html("b", {}, label), `${meaning} `]);
  return [
    table.caption && html("p", {}, unbroken(table.caption)),
    meanings.length && html("p", {}, meanings),
  ];
}
