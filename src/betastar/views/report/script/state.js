// What the reader has chosen. The address holds it, so that a link or a reload shows the same.

import { readNumber } from "./numbers.js";

export const state = {
  unit: null,
  group: null,
  methods: [],
  // The address holds none of these. `placed` rises when new cards can measure themselves.
  pointed: null,
  sliding: false,
  printing: false,
  placed: 0,
};

// What is set for one part of the page, such as a group's β or a table's first row, as text by its key.
// A key that is absent stands for what the result itself chose.
const settings = new Map();
let watchers = [];

export function setting(key) {
  return settings.get(key) ?? null;
}

export function amount(key) {
  const number = readNumber(settings.get(key) ?? "");
  return number >= 0 ? number : null;
}

// Calls a function now, and again whenever one of these keys changes, for as long as `owner` is on the page.
export function watch(owner, keys, react) {
  watchers.push({ owner, keys, react });
  react();
}

// Whether it changed anything.
function store(key, value) {
  const isOfState = Object.hasOwn(state, key);
  const held = () => (isOfState ? state[key] : setting(key));
  const before = held();
  if (isOfState) state[key] = value;
  else if (value === null) settings.delete(key);
  else settings.set(key, `${value}`);
  return held() !== before;
}

// For a control that is still moving. Browsers limit how often the address may change.
export function preview(changes) {
  const changed = Object.keys(changes).filter((key) => store(key, changes[key]));
  watchers = watchers.filter(({ owner }) => owner.isConnected);
  for (const { owner, keys, react } of [...watchers]) {
    if (owner.isConnected && keys.some((key) => changed.includes(key))) react();
  }
}

// The second pass takes the height that the first gave to each row of cards.
export function measureCards() {
  preview({ placed: state.placed + 1 });
  preview({ placed: state.placed + 1 });
}

export function choose(changes) {
  preview(changes);
  const parts = ["unit", "group"].filter((key) => state[key] !== null).map((key) => [key, state[key]]);
  const methods = state.methods.map((method) => ["method", method]);
  history.replaceState(null, "", `#${new URLSearchParams([...parts, ...methods, ...settings])}`);
}

export function toggleMethod(method) {
  const others = state.methods.filter((other) => other !== method);
  choose({ methods: others.length < state.methods.length ? others : [...others, method] });
}

// Gives a sentence for each name in the address that the page does not know.
export function readAddress({ units, groups, methods, first_unit }) {
  const address = new URLSearchParams(location.hash.slice(1));
  const unknown = [];
  function known(kind, names, fallback = null) {
    const asked = address.getAll(kind);
    const instead = fallback === null ? "" : `, so it shows ${fallback}`;
    for (const name of asked.filter((name) => !names.includes(name)))
      unknown.push(`This page has no ${kind} “${name}”${instead}.`);
    address.delete(kind);
    return asked.filter((name) => names.includes(name));
  }
  const chosen = {
    unit: known("unit", units, first_unit)[0] ?? first_unit,
    group: known("group", groups, groups[0])[0] ?? groups[0] ?? null,
    methods: known("method", methods),
  };
  const cleared = [...settings.keys()].map((key) => [key, null]);
  const given = [...address].filter(([key]) => !Object.hasOwn(state, key));
  preview({ ...Object.fromEntries([...cleared, ...given]), ...chosen });
  return unknown;
}
