// Elements are built from nodes and never from markup, so that users' text stays text.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== null && value !== false) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

// Children may be nested in arrays, and those that a condition turned down are left out.
export function present(children) {
  return children.flat(Infinity).filter((child) => child instanceof Node || (child && child !== true));
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

// The same, where a reader at the keyboard must not lose their place among the controls.
export function refill(element, ...children) {
  const controls = () => [...element.querySelectorAll("button, select")];
  const focused = controls().indexOf(document.activeElement);
  fill(element, children);
  controls()[focused]?.focus({ preventScroll: true });
}

const UNBROKEN = /((?<![^\s(])[^\s(]{1,6} [=≥≤](?: [−\d∞][\d.e+-]{0,23}|$)|\d[\d.,k%]{0,8}–\d[\d.,k%]{0,8})/;

// Words in which no line ends inside "p = 0.02", "Flag ≥" or "4–15".
export function unbroken(words = "") {
  return words.split(UNBROKEN).map((part, at) => (at % 2 ? html("span.unbroken", {}, part) : part));
}

// The tag may be followed by classes, as in "p.aside".
export function html(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return filled(document.createElement(tag), { class: classes.join(" ") || null, ...attributes }, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// `scope` says which unit, group and thresholds it is about, and `id` is its name in the address.
export function card(kind, { id, name, title, scope }, tools, ...body) {
  const head = html(
    "header",
    {},
    html("h3", {}, title),
    html("div.tools", {}, tools),
    html("p.scope", {}, unbroken(scope)),
  );
  return html(`section.card.${kind}`, { "data-id": id && `${kind}.${id}`, "data-name": name }, head, body);
}

// For what leaves the page.
export function fullTitle({ title, scope }) {
  return scope ? `${title}. ${scope}` : title;
}
