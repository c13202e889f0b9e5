// A board to explore: the control for β, and the ranking that follows it.

import { button, choices, field, menu, slider } from "./controls.js";
import { fill, html } from "./dom.js";
import { readNumber } from "./numbers.js";
import {
  betaOfPlace,
  betaText,
  fullName,
  placeOfBeta,
  rankingAt,
  scoreName,
  standings,
  tableAt,
} from "./ranking.js";
import { amount, choose, state, watch } from "./state.js";
import { tableCard } from "./table.js";

const SLIDER_STEPS = 200;

function betaOf(board) {
  return board.depends_on_beta ? (amount(board.id) ?? board.beta) : board.beta;
}

// JSON has no infinity.
export function revivedBoard(board) {
  return {
    ...board,
    beta: Number(board.beta),
    stops: board.stops.map((stop) => ({ ...stop, beta: Number(stop.beta) })),
  };
}

export function boardExplorer(board, palette) {
  const published = rankingAt(board, board.beta);
  const [table, showTable] = tableCard("ranking", board.table, palette);
  const words = html("p.standings", { "aria-live": "polite" });
  watch(table, [board.id, "methods"], () => {
    const ranking = rankingAt(board, betaOf(board));
    showTable(tableAt(board, ranking, published), ranking.order);
    const said = standings(board, ranking, state.methods);
    fill(words, said || html("span.hint", {}, "Move β to see who would be first."));
  });
  if (!board.depends_on_beta) return { table };
  return {
    table,
    control: html("div.control", {}, betaControl(board), words),
    marks: { keys: [board.id], read: () => ({ beta: betaOf(board) }) },
  };
}

function readBeta(text) {
  const bare = text.trim().replace(/^(F|β\s*=)\s*/i, "");
  const beta = /^(∞|inf(inity)?)$/i.test(bare) ? Infinity : readNumber(bare);
  return beta >= 0 ? beta : undefined;
}

function betaControl(board) {
  const moveTo = (beta) => ({ [board.id]: beta === board.beta ? null : beta });
  const go = (beta) => choose(moveTo(beta));
  const [box, showTyped] = field("β", "Type a number from 0 up, such as 0.5, or inf.", readBeta, go);
  const betaAt = (step) => Number(betaOfPlace(board.scale, step / SLIDER_STEPS).toPrecision(3));
  const range = slider("β, from precision to recall", SLIDER_STEPS, (step) => moveTo(betaAt(step)));
  const options = (areMain) =>
    board.stops.filter(({ main }) => main === areMain).map(({ beta, label }) => [beta, label]);
  const [stops, press] = choices("Usual values of β", options(true), go);
  const more = menu(
    "Other values of β",
    [["", "Go to…"], ...options(false)],
    "",
    (beta) => beta && go(Number(beta)),
  );
  const element = html(
    "div.settings",
    {},
    html("div.sliding", {}, html("label.typed", {}, "β =", box), range),
    stops,
    more.length > 1 && more,
  );
  watch(element, [board.id], () => {
    const beta = betaOf(board);
    showTyped(betaText(beta));
    if (!state.sliding) range.value = placeOfBeta(board.scale, beta) * SLIDER_STEPS;
    range.ariaValueText = scoreName(beta);
    more.value = "";
    press(beta);
  });
  return element;
}

// Words that were written for the verdict's β say so, once the reader has moved away from it.
export function betaTag(board) {
  const name = fullName(board, board.beta);
  const back = button(`Back to ${name}`, () => choose({ [board.id]: null }));
  const element = html("p.tag", {}, html("span", {}, `This is about ${name}.`), back);
  watch(element, [board.id], () => element.classList.toggle("moved", betaOf(board) !== board.beta));
  return element;
}
