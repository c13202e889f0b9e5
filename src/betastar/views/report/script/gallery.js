// Closeups of misses and false alarms, over the photographs if there are any.

import { button, choices } from "./controls.js";
import { fill, html, svg } from "./dom.js";
import { choose, setting, state, watch } from "./state.js";
import { methodMenu } from "./table.js";

const FIRST_SHOWN = 12;
const KINDS = Object.entries({ miss: "Misses", alarm: "False alarms", spill: "Spill-over" });
const FILTERS = { kind: "kind.gallery", isLong: "long.gallery", isOfAllGroups: "all.gallery" };
const IS_BARE = "bare.gallery";

export function gallerySection({ gallery: { closeups, key, caption }, methods, groups, group_titles }) {
  const [heading, grid, extent] = [html("h2"), html("div.closeups"), html("p.extent")];
  const kinds = KINDS.filter(([kind]) => closeups.some((closeup) => closeup.kind === kind));
  const [ofKind, press] = choices("Kind of error", [[null, "All"], ...kinds], (kind) =>
    choose({ [FILTERS.kind]: kind }),
  );
  // It follows the method that is selected on the page, and selects one in turn.
  const ofMethod = methodMenu(methods, (method) => choose({ methods: method ? [method] : [] }));
  const more = button("Show all", () => choose({ [FILTERS.isLong]: 1 }), { class: "more" });
  const hasGroups = closeups.some(({ group }) => group);
  const settings = html(
    "div.settings",
    {},
    ofKind,
    ofMethod,
    hasGroups && tickBox("All groups", FILTERS.isOfAllGroups),
    closeups.some(({ photograph }) => photograph) && tickBox("Photographs alone", IS_BARE),
    swatches(key),
  );
  const intro = html("p", { "data-id": "gallery" }, caption);
  const element = html("section.gallery", {}, heading, intro, settings, grid, extent);

  watch(grid, [IS_BARE], () => grid.classList.toggle("unmarked", setting(IS_BARE) !== null));
  watch(element, ["group", "methods", ...Object.values(FILTERS)], () => {
    const [kind, method] = [setting(FILTERS.kind), state.methods.at(-1)];
    const group = hasGroups && !setting(FILTERS.isOfAllGroups) && state.group;
    const kept = closeups
      .filter((closeup) => (!kind || closeup.kind === kind) && (!group || closeup.group === group))
      .filter(({ views }) => !method || views.some((view) => view.method === method));
    const cards = kept.slice(0, setting(FILTERS.isLong) ? Infinity : FIRST_SHOWN);
    const what = kinds.find(([name]) => name === kind)?.[1] ?? "Misses and false alarms";
    fill(heading, what, method && ` of ${method}`, group && ` in ${group_titles[groups.indexOf(group)]}`);
    fill(
      grid,
      cards.map((closeup) => closeupCard(closeup, method)),
      !cards.length && html("p", {}, "The page holds no such closeup."),
    );
    fill(extent, `These are ${cards.length} of the page’s ${kept.length} such closeups. `, more);
    extent.hidden = cards.length === kept.length;
    ofMethod.value = method ?? "";
    press(kind);
  });
  return element;
}

function swatches(key) {
  const swatch = ([words, colour]) => html("li", { style: `--key: ${colour}` }, words);
  return html("ul.swatches", {}, key.map(swatch));
}

function tickBox(label, key) {
  const box = html("input", { type: "checkbox", onchange: () => choose({ [key]: box.checked ? 1 : null }) });
  watch(box, [key], () => (box.checked = setting(key) !== null));
  return html("label", {}, box, ` ${label}`);
}

function closeupCard(closeup, method) {
  const { id, kind, title, scope, place, verb, photograph, box, image, window, views } = closeup;
  const [, , width, height] = window;
  const layer = (attributes) => svg("image", { width, height, preserveAspectRatio: "none", ...attributes });
  const [marks, words] = [layer({ class: "marks" }), html("p.outcome")];
  const picture = svg(
    "svg",
    { class: "picture", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title} ${place}` },
    photograph && layer({ href: photograph }),
    marks,
    rectangle(box, "meant"),
  );
  const options = views.map((view) => [view, view.method]);
  const [names, press] = choices("Whose marks", options, show);
  function show(view) {
    marks.setAttribute("href", view.marks);
    words.textContent = view.words;
    press(view);
  }
  show(views.find((view) => view.method === method) ?? views[0]);
  const where = html(
    "div.where",
    {},
    html("p", {}, html("b", {}, title), ` ${place}`),
    locator(image, window),
  );
  const caption = html(
    "figcaption",
    {},
    where,
    html("p.scope", {}, scope),
    html("p.verb", {}, verb),
    names,
    words,
  );
  return html("figure.card.closeup", { "data-id": id, "data-kind": kind }, picture, caption);
}

// A small map of the whole image.
function locator(image, window) {
  const look = { class: "locator", viewBox: image.join(" "), "aria-hidden": "true" };
  return svg("svg", look, rectangle(image, "image"), rectangle(window, "window"));
}

function rectangle([x, y, width, height], kind) {
  return svg("rect", { class: kind, x, y, width, height });
}
