// A board's scores and ranks at any β. Python gives each score as a sum of steps, and the exact ranks at its stops.

import { mean, total } from "./numbers.js";
import { joined, ordinal, some } from "./words.js";

// Columns that hold at every β. Any other is about the β of the verdict, and says so.
const AT_EVERY_BETA = [
  "rank",
  "score",
  "method",
  "f1_rank",
  "precision",
  "recall",
  "rank_range",
  "roc_rank",
  "runs",
];

// The axis of β runs from 0, for precision, to 1, for recall.
export function placeOfBeta({ centre, power }, beta) {
  return 1 - 1 / (1 + (beta / centre) ** power);
}

export function betaOfPlace({ centre, power }, place) {
  return centre * (place / (1 - place)) ** (1 / power);
}

export function betaText(beta) {
  return beta === Infinity ? "∞" : `${Number(beta.toPrecision(12))}`;
}

export function scoreName(beta) {
  return { 0: "precision", Infinity: "recall" }[beta] ?? `F${betaText(beta)}`;
}

// With the kind of average, as in macro-F1.
export function fullName(board, beta) {
  return board.score_name.replace("{}", scoreName(beta));
}

function scoreAt({ start, heights, centres }, beta) {
  const square = Math.min(beta * beta, 1e300);
  return heights.reduce(
    (score, height, at) => score + height * (square / (square + centres[at]) || 0),
    start,
  );
}

// The standard deviation of a row's runs, if it has several and the page holds them.
function spreadText({ runs }, row, beta, decimals) {
  const scores = runs?.curves[row].map((curve) => scoreAt(curve, beta)) ?? [];
  if (scores.length < 2) return "";
  const centre = mean(scores);
  const variance = total(scores.map((score) => (score - centre) ** 2)) / (scores.length - 1);
  return ` ± ${Math.sqrt(variance).toFixed(decimals)}`;
}

function ranksOf(scores, tolerance) {
  const order = [...scores.keys()].sort((one, other) => scores[other] - scores[one]);
  const ranks = [];
  order.forEach((row, place) => {
    const above = order[place - 1];
    ranks[row] = scores[above] - scores[row] <= tolerance ? ranks[above] : place + 1;
  });
  return ranks;
}

// The rows are in the verdict's order. A board that is not held whole is only right down to `places`.
export function rankingAt(board, beta) {
  const scores = board.curves.map((curve) => Math.max(scoreAt(curve, beta), 0));
  const ranks = board.stops.find((stop) => stop.beta === beta)?.ranks ?? ranksOf(scores, board.tolerance);
  const order = [...ranks.keys()].sort((one, other) => ranks[one] - ranks[other]).slice(0, board.places);
  // Tied methods show one score, whatever rounding did to each.
  order.forEach((row, place) => {
    if (ranks[row] === ranks[order[place - 1]]) scores[row] = scores[order[place - 1]];
  });
  return { beta, scores, ranks, order };
}

function decimalsApart({ order, scores }) {
  const gaps = order.slice(1).map((row, place) => [scores[order[place]], scores[row]]);
  const unequal = gaps.filter(([above, below]) => above !== below);
  let decimals = 3;
  const lookAlike = ([above, below]) => above.toFixed(decimals) === below.toFixed(decimals);
  while (decimals < 15 && unequal.some(lookAlike)) decimals++;
  return decimals;
}

// "Any β" is of the stretches between swaps. At a swap, or at either end, a tie can give a rank beyond it.
function widenedRanges(column, { beta, ranks }) {
  if (column.key !== "rank_range") return column;
  const cells = column.cells.map((range, row) => {
    const ends = [...range.split("–").map(Number), ranks[row]];
    return [...new Set([Math.min(...ends), Math.max(...ends)])].join("–");
  });
  if (cells.every((range, row) => range === column.cells[row])) return column;
  return {
    ...column,
    cells,
    meaning: `${column.meaning} Here that includes the ties by ${scoreName(beta)}.`,
  };
}

// The verdict's table, as it reads in another ranking.
export function tableAt(board, ranking, published) {
  const table = {
    ...board.table,
    columns: board.table.columns.map((column) => widenedRanges(column, ranking)),
  };
  if (ranking.beta === board.beta) return table;
  const [name, decimals] = [scoreName(ranking.beta), decimalsApart(ranking)];
  const moved = ranking.ranks.map((rank, row) => {
    const gain = published.ranks[row] - rank;
    return gain ? `${gain > 0 ? "▲" : "▼"}${Math.abs(gain)}` : null;
  });
  const { meaning } = table.columns.find(({ key }) => key === "method");
  const changes = {
    method: { meaning: meaning && `${meaning} That is at ${scoreName(board.beta)}.` },
    rank: {
      cells: ranking.ranks.map(String),
      moved,
      meaning: `▲ and ▼ count places from the ranking by ${scoreName(board.beta)}.`,
    },
    score: {
      cells: ranking.scores.map(
        (score, row) => score.toFixed(decimals) + spreadText(board, row, ranking.beta, decimals),
      ),
      heading: name.startsWith("F") ? name : "Score",
      meaning: "",
    },
  };
  const columns = table.columns.map((column) =>
    AT_EVERY_BETA.includes(column.key)
      ? { ...column, ...changes[column.key] }
      : { ...column, heading: `${column.heading} at ${scoreName(board.beta)}`.trim(), stale: true },
  );
  const caption = joined(table.caption, board.stays);
  return {
    ...table,
    title: `Ranking by ${fullName(board, ranking.beta)}${board.runs?.title ?? ""}`,
    caption,
    columns,
  };
}

// Who is first in a ranking, unless the answer says so, and where its winner and the selected methods stand.
export function standings(board, ranking, selected) {
  const { methods } = board.table;
  const firsts = ranking.order.filter((row) => ranking.ranks[row] === 1).map((row) => methods[row]);
  const place = (row) =>
    ranking.order.includes(row) ? ordinal(ranking.ranks[row]) : `below ${ordinal(board.places)}`;
  const areFirst = firsts.length > 1 ? "share first place" : "is first";
  const others = selected.filter((method) => methods.indexOf(method) > 0 && !firsts.includes(method));
  if (ranking.beta === board.beta && !others.length) return "";
  return joined(
    `By ${fullName(board, ranking.beta)}, ${some(firsts)} ${areFirst}.`,
    ranking.ranks[0] > 1 && `${methods[0]}, first by ${scoreName(board.beta)}, is ${place(0)}.`,
    ...others.map((method) => `${method} is ${place(methods.indexOf(method))}.`),
    ranking.beta !== board.beta && board.stays,
  );
}
