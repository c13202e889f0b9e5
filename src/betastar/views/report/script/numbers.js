// The little arithmetic that JavaScript lacks.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

export const mean = (numbers) => total(numbers) / numbers.length;

// Undefined unless the text is a number, with a decimal point or comma.
export function readNumber(text) {
  const number = Number(text.replace(",", ".").replace("−", "-"));
  return text.trim() && !Number.isNaN(number) ? number : undefined;
}
