// Buttons, menus, boxes and sliders.

import { html } from "./dom.js";
import { choose, preview } from "./state.js";

export function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

// `options` are pairs of a value and its label.
export function menu(name, options, chosen, onchoose) {
  const select = html("select", { "aria-label": name, onchange: () => onchoose(select.value) });
  select.append(...options.map(([value, label]) => new Option(label, value, false, value === chosen)));
  return select;
}

// Buttons of which at most one is pressed. Returns them, and a function that presses one by its value.
export function choices(name, options, onchoose) {
  const buttons = options.map(([value, label]) => button(label, () => onchoose(value)));
  const press = (chosen) => buttons.forEach((option, at) => (option.ariaPressed = options[at][0] === chosen));
  return [html("div.choices", { role: "group", "aria-label": name }, buttons), press];
}

// A box for typing, whose `read` gives undefined for what it cannot take.
export function field(name, hint, read, onread) {
  const input = html("input", { type: "text", "aria-label": name, title: hint, autocomplete: "off" });
  input.addEventListener("change", () => {
    const value = read(input.value);
    input.setCustomValidity(value === undefined ? hint : "");
    if (input.reportValidity()) onread(value);
  });
  let longest = 0;
  const show = (text) => {
    input.value = text;
    // It never shrinks, or a slider beside it would shake.
    longest = Math.max(longest, input.value.length);
    input.style.minWidth = `calc(${longest}ch + 1.5rem)`;
    input.setCustomValidity("");
  };
  return [input, show];
}

// The page follows its moves at once, and the address only when it is let go.
// `changesAt` gives the changes to the state for a position, from 0 to `last`.
export function slider(name, last, changesAt) {
  const input = html("input", { type: "range", min: 0, max: last, "aria-label": name });
  input.addEventListener("input", () => preview({ ...changesAt(input.valueAsNumber), sliding: true }));
  for (const end of ["change", "pointerup"]) input.addEventListener(end, () => choose({ sliding: false }));
  return input;
}
