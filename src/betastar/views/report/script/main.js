// Unpacks the payload and builds the page, and again the part of it that a unit or a group decides.

import { startBar } from "./bar.js";
import { fill, html } from "./dom.js";
import { COLOURS } from "./drawing.js";
import { gallerySection } from "./gallery.js";
import { followScrolling, goToPlace } from "./place.js";
import { followPointer } from "./pointing.js";
import { recordSections } from "./record.js";
import { cardRow, drawSection, isOpen, rowsOfLikeHeight } from "./sections.js";
import { measureCards, preview, readAddress, watch } from "./state.js";
import { fixedTable, longTablesWhole } from "./table.js";

const [main, bar, results, appendix, printed] = ["main", ".bar", ".results", ".appendix", ".printed"].map(
  (selector) => document.querySelector(selector),
);
let drawnSections = new Map();

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Sections that stay open are kept as they are. Gives the first new one.
function showSections(sections, palette) {
  drawnSections = new Map(
    sections.map((section) => [section, drawnSections.get(section) ?? drawSection(section, palette)]),
  );
  const elements = [...drawnSections.values()];
  const firstNew = elements.find((element) => !element.isConnected);
  fill(results, elements);
  return firstNew;
}

function showAppendix(sections, palette) {
  const lists = sections.flatMap(({ lists }) => lists).map((table) => fixedTable(table, palette, "list"));
  const notes = [...new Set(sections.flatMap(({ notes }) => notes))].map((note) => html("li", {}, note));
  const noted = [html("h2", {}, "Notes on the input"), html("ul", {}, notes)];
  fill(
    appendix,
    notes.length && html("section.notes", { "data-id": "notes" }, noted),
    lists.length && html("section.lists", {}, html("h2", {}, "Lists"), rowsOfLikeHeight(lists)),
  );
}

// On paper the results come first, and their long tables last.
function setPrinting(printing, palette) {
  preview({ printing });
  const whole = printing ? longTablesWhole(main, palette) : [];
  fill(printed, whole.length && [html("h2", {}, "The long tables in full"), cardRow(whole)]);
  measureCards();
}

function methodsIn({ tables, board, thresholds }) {
  const inTables = [...tables, board?.table].flatMap((table) => table?.methods ?? []);
  return [...inTables, ...(thresholds?.scorers.map(({ method }) => method) ?? [])];
}

function start(payload) {
  payload.methods = [...new Set(payload.sections.flatMap(methodsIn))];
  const palette = new Map(payload.palette);
  Object.assign(COLOURS, payload.colours);
  document.documentElement.style.setProperty("--title", `"${CSS.escape(document.title)}"`);
  const unknown = readAddress(payload);
  const warn = startBar(bar, payload, palette);
  if (payload.record) results.before(...recordSections(payload.record, palette));
  if (payload.gallery) results.after(gallerySection(payload));
  watch(main, ["unit", "group"], () => {
    const sections = payload.sections.filter(isOpen);
    const firstNew = showSections(sections, palette);
    showAppendix(sections, palette);
    measureCards();
    const isOutOfSight = firstNew?.getBoundingClientRect().top > innerHeight / 2;
    if (main.ariaBusy === "false" && isOutOfSight) firstNew.scrollIntoView();
  });
  warn(unknown);
  goToPlace();
  followScrolling();
  followPointer(main);
  addEventListener("hashchange", () => {
    warn(readAddress(payload));
    goToPlace();
  });
  addEventListener("beforeprint", () => setPrinting(true, palette));
  addEventListener("afterprint", () => setPrinting(false, palette));
  main.ariaBusy = false;
}

start(await unpack(document.querySelector("#payload").textContent));
