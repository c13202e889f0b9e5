// The cases that one method gets wrong at its threshold: the positives that it misses, and its false alarms.

import { present } from "./dom.js";
import { errorsAt } from "./points.js";
import { watch } from "./state.js";
import { tableCard } from "./table.js";
import { capitalised, counted, grouped, joined } from "./words.js";

// `followed` gives the scorer to list and its point, which change with `keys`.
export function caseLists(control, keys, followed, palette) {
  const hasAny = (kind) => control.scorers.some(({ listed }) => listed[kind].cases.length);
  return ["misses", "alarms"].filter(hasAny).map((kind) => {
    const [element, show] = tableCard(`cases.${kind}`, { id: `${kind}-of-${control.id}` }, palette);
    watch(element, keys, () => show(caseTable(control, kind, ...followed())));
    return element;
  });
}

function caseTable(control, kind, scorer, point) {
  const { noun, title, caption } = control.lists[kind];
  const { cases, areAll } = errorsAt(control, scorer, kind, point.threshold);
  const column = (key, heading, read) => ({ key, heading, numeric: key === "at", cells: cases.map(read) });
  const columns = present([
    column("id", capitalised(noun), ([id]) => id),
    cases.some(([, , place]) => place) && column("place", "Extent", ([, , place]) => place),
    column("at", "Score", ([, score]) => score ?? "never found"),
  ]);
  const flagging =
    point.threshold === null ? "with no threshold" : `at scores ${control.comparison} ${point.threshold}`;
  // For maps the control counts false pixels, and the list is of the good images that hold any.
  const isOfImages = kind === "alarms" && !control.counts_alarms;
  const [counts, scope] = isOfImages ? [cases.length, control.scope_of_images] : [point[kind], control.scope];
  return {
    title: `${capitalised(title)} ${scorer.method}`,
    scope: capitalised(present([scope, flagging]).join(", ")),
    caption: joined(extent(cases.length, areAll, counts), cases.length && caption),
    columns,
  };
}

function extent(listed, areAll, counts) {
  if (!areAll) return `The page holds only the worst ${grouped(listed)}.`;
  if (!listed) return counts ? "None of them is listed." : "There is none.";
  if (listed === counts) return listed > 1 ? `${grouped(listed)} in all, the worst first.` : "";
  return `These count as ${counted(counts, "false alarm")}: near ones merge, and a long one counts as several.`;
}
