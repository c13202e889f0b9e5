// The bar that stays in view: the unit, the group, the selected methods and the theme.

import { button, choices, menu } from "./controls.js";
import { fill, html } from "./dom.js";
import { nameButton } from "./grid.js";
import { choose, state, toggleMethod, watch } from "./state.js";

// Gives a function that shows warnings there, until the reader chooses something.
export function startBar(bar, { units, groups, group_titles, methods }, palette) {
  const warning = html("p.warning", { role: "alert" });
  fill(
    bar,
    bar.firstChild,
    html(
      "div.pickers",
      {},
      units.length > 1 && unitPicker(units),
      groups.length && groupPicker(groups, group_titles),
    ),
    selectedMethods(palette),
    methods.length > 1 && methodSearch(methods),
    themeButton(),
    warning,
  );
  const keepHeight = () => document.body.style.setProperty("--bar", `${bar.offsetHeight}px`);
  new ResizeObserver(keepHeight).observe(bar);
  watch(warning, ["unit", "group", "methods"], () => fill(warning));
  return (sentences) => fill(warning, sentences.join(" "));
}

const asOptions = (names, labels = names) => names.map((name, at) => [name, labels[at]]);

function unitPicker(units) {
  const [buttons, press] = choices("Unit", asOptions(units), (unit) => choose({ unit }));
  watch(buttons, ["unit"], () => press(state.unit));
  return html("div.picker", {}, html("span", {}, "By"), buttons);
}

function groupPicker(groups, titles) {
  const select = menu("Group", asOptions(groups, titles), state.group, (group) => choose({ group }));
  watch(select, ["group"], () => (select.value = state.group));
  return html("label.picker", {}, html("span", {}, "Group"), select);
}

function methodSearch(methods) {
  const known = html(
    "datalist",
    { id: "methods" },
    methods.map((method) => html("option", { value: method })),
  );
  const input = html("input", {
    type: "search",
    list: known.id,
    placeholder: "Find a method",
    "aria-label": "Find a method",
  });
  input.addEventListener("input", () => input.setCustomValidity(""));
  input.addEventListener("change", () => {
    if (!input.value) return;
    const typed = input.value.toLowerCase();
    const fitting = methods.filter((method) => method.toLowerCase().includes(typed));
    const method =
      fitting.find((name) => name === input.value) ??
      fitting.find((name) => name.length === typed.length) ??
      fitting[0];
    input.setCustomValidity(method ? "" : "No method on this page has that in its name.");
    if (!input.reportValidity()) return;
    input.value = "";
    if (!state.methods.includes(method)) toggleMethod(method);
  });
  return html("div.search", {}, input, known);
}

function selectedMethods(palette) {
  const element = html("div.selection");
  const chip = (method) =>
    nameButton(method, palette.get(method), {
      onclick: () => toggleMethod(method),
      "aria-label": `Unselect ${method}`,
    });
  watch(element, ["methods"], () => fill(element, state.methods.map(chip)));
  return element;
}

function themeButton() {
  const root = document.documentElement;
  const isDark = () =>
    root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const flip = () => (root.dataset.theme = isDark() ? "light" : "dark");
  return button("", flip, {
    class: "theme",
    "aria-label": "Switch between light and dark",
    title: "Light or dark",
  });
}
