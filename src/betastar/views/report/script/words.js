// Numbers and names inside sentences.

const NUMBERS = new Intl.NumberFormat("en");

export function grouped(number) {
  return NUMBERS.format(number);
}

export function counted(number, noun, plural = `${noun}s`) {
  return `${grouped(number)} ${number === 1 ? noun : plural}`;
}

export const missesText = (misses) => counted(misses, "miss", "misses");

const ENDINGS = { one: "st", two: "nd", few: "rd", other: "th" };
const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });

export function ordinal(rank) {
  return grouped(rank) + ENDINGS[ORDINALS.select(rank)];
}

const LISTS = new Intl.ListFormat("en-GB");

export function some(names, most = 3) {
  const rest = counted(names.length - most + 1, "other");
  return LISTS.format(names.length > most ? [...names.slice(0, most - 1), rest] : names);
}

export function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}

// Without those that a condition turned down.
export function joined(...sentences) {
  return sentences.filter(Boolean).join(" ");
}
