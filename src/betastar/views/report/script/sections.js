// A result's part of the page: its answer, what can be explored, and its cards of words, tables and figures.

import { betaTag, boardExplorer, revivedBoard } from "./board.js";
import { card, html, unbroken } from "./dom.js";
import { copyButton } from "./export.js";
import { figureCard } from "./figure.js";
import { total } from "./numbers.js";
import { state } from "./state.js";
import { fixedTable } from "./table.js";
import { thresholdExplorer } from "./thresholds.js";

const LINES_BESIDE = { fewest: 15, most: 23 };

// A section about one unit or one group is open while that is chosen.
export function isOpen(section) {
  return ["unit", "group"].every((key) => !section[key] || section[key] === state[key]);
}

export function drawSection(section, palette) {
  const board = section.board && revivedBoard(section.board);
  const explorer = board
    ? boardExplorer(board, palette)
    : section.thresholds && thresholdExplorer(section.thresholds, palette);
  const figures = section.figures.map((figure) => figureCard(figure, explorer?.marks));
  const tables = section.tables.map((table) => fixedTable(table, palette));
  if (board) for (const card of tables.filter(isAtOneBeta)) card.firstChild.after(betaTag(board));
  const findings = section.findings.map((finding) => findingCard(finding, board));
  // A column for each group needs the whole width.
  const wide = !explorer && section.tables[0]?.columns.some(({ bold }) => bold) ? tables.splice(0, 1) : [];
  const beside = explorer ? [explorer.table] : tables.splice(0, 1);
  // A short table would leave a gap beside the main figure, so other cards move up into it.
  const hasRoomFor = (card) =>
    linesOf(beside) < LINES_BESIDE.fewest || linesOf([...beside, card]) <= LINES_BESIDE.most;
  for (const cards of board ? [findings] : [findings, tables]) {
    while (figures.length && cards.length && hasRoomFor(cards[0])) beside.push(cards.shift());
  }
  return html(
    "section.result",
    {},
    section.heading && html("h2", {}, section.heading),
    section.lead.length &&
      html("div.lead", { "data-id": section.id }, board && betaTag(board), section.lead.map(leadParagraph)),
    explorer?.control,
    cardRow(wide),
    cardRow([beside.length && html("div.stack", {}, beside), figures.shift()], "main"),
    cardRow(explorer?.cases ?? []),
    cardRow(findings),
    cardRow(figures, "figures"),
    rowsOfLikeHeight(tables),
  );
}

const isAtOneBeta = (card) => card.dataset.name !== "audit";

// The answer's first sentence is the headline.
function leadParagraph({ role, sentences: [first, ...rest] }) {
  const opening = role === "answer" ? html("strong", {}, unbroken(first)) : unbroken(first);
  return html(`p.${role}`, {}, opening, " ", unbroken(rest.join(" ")));
}

// About how tall some cards are.
function linesOf(cards) {
  const words = (card) =>
    [...card.querySelectorAll(".words, .explanation")].map((part) => part.textContent).join("");
  return total(cards.map((card) => 3 + card.querySelectorAll("tr").length + words(card).length / 110));
}

export function cardRow(cards, kind = "rest") {
  return cards.some(Boolean) && html(`div.cards.${kind}`, {}, cards);
}

export function rowsOfLikeHeight(cards) {
  const rows = [];
  for (const card of cards) {
    const isLike = rows.length && Math.abs(linesOf([card]) - linesOf([rows.at(-1)[0]])) < 5;
    if (isLike) rows.at(-1).push(card);
    else rows.push([card]);
  }
  return rows.map((row) => cardRow(row));
}

function findingCard(finding, board) {
  const { title, scope, words } = finding;
  const copy = copyButton(`“${title}”`, () => ({ "text/plain": scope ? `${scope}: ${words}` : words }));
  const element = card(
    "finding",
    finding,
    copy,
    board && betaTag(board),
    html("p.words", {}, unbroken(words)),
  );
  element.style.setProperty("--letters", words.length);
  return element;
}
