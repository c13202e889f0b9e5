// Brings the page to life, and then each group of a study as it is opened.

const views = new WeakMap();
const betaOfBoard = new WeakMap();

function readJson(holder) {
  return JSON.parse(holder.querySelector("script").textContent);
}

function markBeta(chart) {
  const beta = betaOfBoard.get(chart.closest(".board"));
  const view = views.get(chart);
  if (view && beta !== undefined) view.signal("slider", beta).runAsync();
}

async function draw(chart) {
  const { view } = await vegaEmbed(chart, readJson(chart), { actions: false, renderer: "svg" });
  const svg = chart.querySelector("svg");
  chart.style.setProperty("--drawn-width", `${svg.getAttribute("width")}px`);
  views.set(chart, view);
  nameMarks(chart);
  markBeta(chart);
}

async function start(root) {
  root.ariaBusy = true;
  root.querySelectorAll("table").forEach(nameRows);
  for (const slider of root.querySelectorAll(".slider")) {
    const board = slider.closest(".board");
    startSlider(slider, (beta) => {
      betaOfBoard.set(board, beta);
      board.querySelectorAll(".chart").forEach(markBeta);
    });
  }
  for (const chart of root.querySelectorAll(".chart")) {
    // Between charts the browser can paint, and answer the reader.
    await new Promise((resume) => setTimeout(resume));
    if (chart.isConnected) await draw(chart);
  }
  await Promise.all([...root.querySelectorAll(".picker")].map(startPicker));
  root.ariaBusy = false;
}

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

async function startPicker(picker) {
  const [select, script, board] = picker.children;
  const study = picker.closest(".study, main");
  const pages = await unpack(script.textContent);
  const open = () => {
    for (const chart of board.querySelectorAll(".chart")) views.get(chart)?.finalize();
    board.innerHTML = pages[select.selectedIndex];
    return start(board);
  };
  study.querySelectorAll(".main tbody tr").forEach((row, at) => (row.dataset.group = select.options[at].value));
  study.addEventListener("click", ({ target }) => {
    const chosen = target.closest("[data-group]");
    if (!chosen) return;
    select.value = chosen.dataset.group;
    open();
    picker.parentElement.scrollIntoView();
    select.focus({ preventScroll: true });
  });
  select.addEventListener("change", open);
  await open();
}

start(document.querySelector("main"));
