// Thresholds to explore. The reader sets the misses, or one method's threshold, and all methods follow.

import { caseLists } from "./cases.js";
import { button, field, menu, slider } from "./controls.js";
import { fill, html, present } from "./dom.js";
import { readNumber } from "./numbers.js";
import { cheapestPoint, typedPoint } from "./points.js";
import { amount, choose, setting, state, watch } from "./state.js";
import { tableCard } from "./table.js";
import { capitalised, counted, grouped, joined, missesText, some } from "./words.js";

const IN_USE = "Each method is at its threshold in use. Set the misses to try others.";

export function thresholdExplorer(control, palette) {
  const keys = [...Object.values(keysOf(control)), "methods"];
  const [table, showTable] = tableCard("points", { id: `points-${control.id}` }, palette);
  const words = html("p.standings", { "aria-live": "polite" });
  watch(table, keys, () => {
    const trial = trialOf(control);
    const isInUse = trial.allowed === null;
    showTable((isInUse && control.in_use) || pointsTable(control, trial), cheapestFirst(trial));
    fill(words, isInUse ? html("span.hint", {}, IN_USE) : summary(control, trial));
  });
  return {
    table,
    control: html("div.control", {}, missesControl(control, keys), words),
    cases: caseLists(control, keys, () => followed(control), palette),
    marks: { keys, read: () => ({ misses: trialOf(control).allowed ?? undefined }) },
  };
}

function keysOf({ id }) {
  return { misses: id, typed: `threshold.${id}`, whose: `whose.${id}` };
}

// What the reader is trying: each method's point, the misses `allowed`, and the row whose threshold was `typed`.
function trialOf(control) {
  const keys = keysOf(control);
  const row = control.scorers.findIndex(({ method }) => method === setting(keys.whose));
  const threshold = readNumber(setting(keys.typed) ?? "");
  const cheapest = (allowed) => control.scorers.map((scorer) => cheapestPoint(scorer, allowed));
  if (row < 0 || threshold === undefined) {
    const allowed = amount(keys.misses);
    return { points: cheapest(allowed), allowed, typed: null };
  }
  const point = typedPoint(control, control.scorers[row], threshold);
  return {
    points: cheapest(point.misses).with(row, point),
    allowed: point.misses,
    typed: { row, threshold },
  };
}

// The method that was selected last, or else the first, and its point.
function followed(control) {
  const selected = control.scorers.findIndex(({ method }) => method === state.methods.at(-1));
  const row = Math.max(selected, 0);
  return [control.scorers[row], trialOf(control).points[row]];
}

function cheapestFirst({ points, allowed }) {
  if (allowed === null) return [...points.keys()];
  const isShort = (row) => points[row].misses > allowed;
  return [...points.keys()].sort(
    (one, other) =>
      isShort(one) - isShort(other) ||
      points[one].alarms - points[other].alarms ||
      points[one].misses - points[other].misses,
  );
}

function summary(control, trial) {
  const outcome = trial.typed ? typedOutcome(control, trial) : cheapestOutcome(control, trial);
  return `${outcome} The rest of the page keeps the thresholds in use.`;
}

function typedOutcome({ scorers, comparison, alarm }, { points, typed: { row, threshold } }) {
  const point = points[row];
  const snapped = `The page cannot price ${threshold}, so it snapped to the nearest threshold that it holds. `;
  const errors = `${missesText(point.misses)} and ${counted(point.alarms, alarm)}`;
  const priced = `At scores ${comparison} ${point.threshold}, ${scorers[row].method} has ${errors}.`;
  return Number(point.threshold) === threshold ? priced : snapped + priced;
}

function cheapestOutcome({ scorers, alarm }, { points, allowed }) {
  const costs = points.map(({ misses, alarms }) => (misses > allowed ? Infinity : alarms));
  const least = Math.min(...costs);
  if (least === Infinity)
    return `No method gets down to ${missesText(allowed)}, so each shows the fewest that it can miss.`;
  const cheapest = scorers.filter((_, row) => costs[row] === least).map(({ method }) => method);
  const raises = `${cheapest.length > 1 ? "raise" : "raises"}${scorers.length > 1 ? " the fewest:" : ""}`;
  return `With at most ${missesText(allowed)}, ${some(cheapest)} ${raises} ${counted(least, alarm)}.`;
}

function pointsTable(control, { points, allowed, typed }) {
  const { scope, scorers, comparison, alarm, counts_alarms } = control;
  const column = (key, heading, read) => ({
    key,
    heading,
    numeric: key !== "method",
    cells: points.map(read),
  });
  const share = (part, whole) => (whole ? (part / whole).toFixed(3) : "–");
  const found = (row) => scorers[row].positives - points[row].misses;
  const columns = present([
    column("method", "Method", (_, row) => scorers[row].method),
    column("threshold", `Flag ${comparison}`, ({ threshold }) => threshold ?? "–"),
    column("fn", "Misses", ({ misses }) => grouped(misses)),
    column("fp", capitalised(`${alarm}s`), ({ alarms }) => grouped(alarms)),
    column("recall", "Recall", (_, row) => share(found(row), scorers[row].positives)),
    counts_alarms &&
      column("precision", "Prec.", ({ alarms }, row) => share(found(row), found(row) + alarms)),
  ]);
  const methods = scorers.map(({ method }) => method);
  if (allowed === null) return { title: "At the thresholds in use", scope, columns, methods };
  const but = typed ? `, except ${methods[typed.row]}, whose threshold was typed` : "";
  const caption = joined(`Each method is at the threshold with the fewest ${alarm}s${but}.`, control.caption);
  return { title: `With at most ${missesText(allowed)}`, scope, caption, columns, methods };
}

function readMisses(text) {
  return /^\d[\d,]*$/.test(text.trim()) ? Number(text.replaceAll(",", "")) : undefined;
}

function missesControl(control, watched) {
  const [{ scorers }, keys] = [control, keysOf(control)];
  const stops = [...new Set(scorers.flatMap(({ steps }) => steps.misses))].sort((one, other) => one - other);
  const allow = (misses) => ({ [keys.misses]: misses, [keys.typed]: null, [keys.whose]: null });
  const [missesBox, showMisses] = field("Misses", "Type a whole number from 0 up.", readMisses, (misses) =>
    choose(allow(misses)),
  );
  const [thresholdBox, showThreshold] = field("Threshold", "Type a number.", readNumber, (threshold) => {
    choose({ ...allow(null), [keys.typed]: threshold, [keys.whose]: followed(control)[0].method });
    show();
  });
  const range = slider("Misses, from the fewest to the most", stops.length - 1, (at) => allow(stops[at]));
  const names = scorers.map(({ method }) => [method, method]);
  const whose = menu("Whose threshold", names, null, (method) => choose({ methods: [method] }));
  const reset = button("In use", () => choose(allow(null)));
  const element = html(
    "div.settings",
    {},
    html("div.sliding", {}, html("label.typed", {}, "Misses", missesBox), range),
    html("div.typed.threshold", {}, "Threshold of", whose, thresholdBox),
    html("div.choices", {}, reset),
  );
  function show() {
    const [[scorer, point], { allowed }] = [followed(control), trialOf(control)];
    const misses = allowed ?? point.misses;
    showMisses(misses);
    showThreshold(point.threshold ?? "");
    range.value = stops.findLastIndex((stop) => stop <= misses);
    range.ariaValueText = missesText(misses);
    whose.value = scorer.method;
    reset.ariaPressed = allowed === null;
  }
  watch(element, watched, show);
  return element;
}
