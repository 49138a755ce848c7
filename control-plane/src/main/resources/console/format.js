// How numbers and times are written.

// The daemon makes this module from its table of ISO 4217.
import EXPONENTS from "./exponents.js";

const UNITS = [["d", 86_400_000], ["h", 3_600_000], ["m", 60_000], ["s", 1000]];

export const percent = (fraction) => `${Number((fraction * 100).toFixed(1))}%`;

export function latency(ms) {
  return ms >= 1000 ? `${Number((ms / 1000).toFixed(1))} s` : `${Number(ms.toFixed(ms < 10 ? 1 : 0))} ms`;
}

/** In its largest unit. */
export function span(ms) {
  const [unit, size] = UNITS.find(([, length]) => ms >= length) ?? UNITS.at(-1);
  return `${Math.max(0, Math.floor(ms / size))}${unit}`;
}

/** Local time, with the day unless it is today. */
export function time(at) {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  const day = today ? "" : `${date.toLocaleDateString("en", { month: "short", day: "numeric" })} `;
  return day + date.toLocaleTimeString("en-GB");
}

export function money(minorUnits, currency) {
  if (!/^[A-Za-z]{3}$/.test(currency ?? "")) return `${minorUnits} minor units`;
  // A browser's own number of decimals follows custom, not ISO 4217: it has none for IQD.
  const decimals = EXPONENTS[currency.toUpperCase()] ?? 2;
  return (minorUnits / 10 ** decimals).toLocaleString("en", {
    style: "currency", currency, currencyDisplay: "code",
    minimumFractionDigits: decimals, maximumFractionDigits: decimals,
  });
}

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export const words = (name) => name.replaceAll("_", " ");
