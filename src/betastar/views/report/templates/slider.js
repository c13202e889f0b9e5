// The slider re-ranks its board's table. Python gives the ranks at the stops; between them the page sorts by Fβ.

const NOISE = 1e-14;

function fBeta(precision, recall, beta) {
  const onPrecision = 1 / (1 + beta * beta);
  return precision && recall ? 1 / (onPrecision / precision + (1 - onPrecision) / recall) : 0;
}

function ranksOf(scores) {
  const order = [...scores.keys()].sort((one, other) => scores[other] - scores[one]);
  const ranks = [];
  order.forEach((row, place) => {
    const above = order[place - 1];
    ranks[row] = scores[above] - scores[row] <= NOISE * scores[row] ? ranks[above] : place + 1;
  });
  return ranks;
}

function decimalsApart(order, scores, ranks) {
  const alike = (decimals) =>
    order.slice(1).some((row, place) => {
      const above = order[place];
      return ranks[row] !== ranks[above] && scores[row].toFixed(decimals) === scores[above].toFixed(decimals);
    });
  let decimals = 3;
  while (decimals < 15 && alike(decimals)) decimals++;
  return decimals;
}

function startSlider(slider, onMove) {
  const { betas, start, places, columns, precision, recall, exact, colours } = readJson(slider);
  const input = slider.querySelector("input");
  const stops = slider.querySelectorAll("button");
  const table = slider.closest(".board").querySelector(".main table");
  const rows = [...table.tBodies[0].rows];
  table.classList.add("live");
  rows.forEach((row, at) => {
    for (const [key, column] of Object.entries(columns)) row.cells[column].className = key;
    if (colours[at]) row.style.setProperty("--key", colours[at]);
  });

  function move(step) {
    const beta = betas[step] === "inf" ? Infinity : Number(betas[step]);
    const name = { 0: "precision", inf: "recall" }[betas[step]] ?? `F${betas[step]}`;
    const scores = rows.map((_, row) => fBeta(precision[row], recall[row], beta));
    const ranks = exact[step] ?? ranksOf(scores);
    const order = [...rows.keys()].sort((one, other) => ranks[one] - ranks[other]).slice(0, places);
    const decimals = decimalsApart(order, scores, ranks);
    order.forEach((row, place) => {
      const { cells } = rows[row];
      const gain = exact[start][row] - ranks[row];
      // Tied methods show one score, whatever rounding did to each.
      if (ranks[row] === ranks[order[place - 1]]) scores[row] = scores[order[place - 1]];
      cells[columns.rank].textContent = ranks[row];
      cells[columns.rank].dataset.moved = gain ? `${gain > 0 ? "▲" : "▼"}${Math.abs(gain)}` : "";
      cells[columns.score].textContent = scores[row].toFixed(decimals);
    });
    table.tBodies[0].replaceChildren(...order.map((row) => rows[row]));
    table.caption.textContent = `Ranking by ${name}`;
    table.tHead.rows[0].cells[columns.score].textContent = name.startsWith("F") ? name : "Score";
    input.value = step;
    input.ariaValueText = name;
    slider.querySelector("output").value = beta === Infinity ? "∞" : betas[step];
    for (const stop of stops) stop.ariaPressed = Number(stop.value) === step;
    onMove(beta);
  }

  input.addEventListener("input", () => move(input.valueAsNumber));
  for (const stop of stops) stop.addEventListener("click", () => move(Number(stop.value)));
  move(start);
}
