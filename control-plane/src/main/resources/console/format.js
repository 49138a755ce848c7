// How numbers and times are written.

// biome-ignore lint/correctness/noUnresolvedImports: the daemon makes it from its table of ISO 4217.
import EXPONENTS from "./exponents.js";
import { LOCALE, say } from "./language.js";

const UNITS = [
  [say("d", " 天"), 86_400_000],
  [say("h", " 小时"), 3_600_000],
  [say("m", " 分钟"), 60_000],
  [say("s", " 秒"), 1000],
];

/** The browser's time zone, in which the daemon is asked for days. */
export const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const number = (value) => value.toLocaleString(LOCALE);

export const percent = (fraction) => `${Number((fraction * 100).toFixed(1))}%`;

export function latency(ms) {
  return ms >= 1000 ? `${Number((ms / 1000).toFixed(1))} s` : `${Number(ms.toFixed(ms < 10 ? 1 : 0))} ms`;
}

/** In its largest unit. */
export function span(ms) {
  const [unit, size] = UNITS.find(([, length]) => ms >= length) ?? UNITS.at(-1);
  return `${Math.max(0, Math.floor(ms / size))}${unit}`;
}

/** The local day, as 2026-12-25, which is how Sweden writes it. */
export const day = (at) => new Date(at).toLocaleDateString("sv");

/** Local time with its zone, and with the day unless it is today. */
export function time(at) {
  const clock = new Date(at).toLocaleTimeString("en", { hourCycle: "h23", timeZoneName: "shortOffset" });
  return `${day(at) === day(Date.now()) ? "" : `${day(at)} `}${clock.replace(" GMT", "\u00a0UTC")}`;
}

/** Such as `1,250.00 CNY`. Where no currency is known it has two decimals, as for the gateway. */
export function money(minorUnits, currency) {
  // A browser's own number of decimals follows custom, not ISO 4217: it has none for IQD.
  const decimals = EXPONENTS[currency?.toUpperCase()] ?? 2;
  // Given as text, no digit is lost to floating point.
  const amount = new Intl.NumberFormat(LOCALE, { minimumFractionDigits: decimals }).format(
    `${minorUnits}e-${decimals}`,
  );
  return currency ? `${amount}\u00a0${currency}` : amount;
}

/** In English. */
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export const words = (name) => name.replaceAll("_", " ");
