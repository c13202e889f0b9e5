// Pointing at a method, or walking through a table with the arrow keys, lights that method everywhere.

function nameRows(table) {
  const column = [...table.tHead.rows[0].cells].findIndex((cell) => cell.textContent === "Method");
  if (column < 0) return;
  for (const row of table.tBodies[0].rows) row.dataset.method = row.cells[column].textContent;
}

// Vega keeps each mark's row of data on its element.
function nameMarks(chart) {
  for (const mark of chart.querySelectorAll(".role-mark > :not(g)")) {
    const { method, group } = mark.__data__?.datum ?? {};
    if (method != null) mark.dataset.method = method;
    if (group != null) mark.dataset.group = group;
  }
}

function light(method) {
  if (method === document.body.dataset.lit) return;
  for (const each of document.querySelectorAll(".lit")) each.classList.remove("lit");
  delete document.body.dataset.lit;
  if (method === undefined) return;
  document.body.dataset.lit = method;
  for (const each of document.querySelectorAll("[data-method]")) {
    if (each.dataset.method === method) each.classList.add("lit");
  }
}

// Lines are thin, so in a chart a near miss counts.
function point({ target, clientX, clientY }) {
  const misses = target.closest(".chart") ? [1, -1, 2, -2, 3, -3] : [];
  const near = [target, ...misses.map((by) => document.elementFromPoint(clientX, clientY + by))];
  light(near.map((each) => each?.closest("[data-method]")).find(Boolean)?.dataset.method);
  if (misses.length) document.querySelectorAll("tr.lit").forEach(reveal);
}

// Scrolls a row's table to it, and leaves the page where it is.
function reveal(row) {
  const box = row.closest(".table");
  const below = row.getBoundingClientRect().top - box.getBoundingClientRect().top;
  if (below < row.offsetHeight || below > box.clientHeight - row.offsetHeight) {
    box.scrollTop += below - box.clientHeight / 2;
  }
}

function walk(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const rows = event.target.matches(".table") ? [...event.target.querySelectorAll("[data-method]")] : [];
  if (event.key === "Escape") light();
  if (!step || !rows.length) return;
  event.preventDefault();
  const lit = rows.filter((row) => row.classList.contains("lit"));
  const next = rows[lit.length ? rows.indexOf(lit.at(step > 0 ? -1 : 0)) + step : 0];
  if (!next) return;
  light(next.dataset.method);
  next.scrollIntoView({ block: "nearest" });
}

document.addEventListener("pointermove", point);
document.addEventListener("pointerdown", point);
document.addEventListener("keydown", walk);
