// What several panels are made of.

import { html } from "./dom.js";
import { span, words } from "./format.js";

const TONES = {
  ACTIVE: "good",
  DEGRADED: "bad",
  FORCED_OFF: "bad",
  RECOVERING: "warn",
  RAMPING: "warn",
  MAINTENANCE: "info",
};

export const toneOf = (state) => TONES[state] ?? "plain";

export const badge = (text, tone) => html("span", { class: `badge ${tone}` }, text);

export const stateBadge = (state) => badge(words(state), toneOf(state));

export const muted = (...text) => html("span", { class: "muted" }, text);

export const empty = (...text) => html("p", { class: "empty" }, text);

export function staleNote(feed) {
  if (!feed.isStale) return undefined;
  const cause = feed.problem?.message ?? "the daemon is slow to answer";
  const text = feed.data ? `Stale, from ${span(feed.ageMs)} ago: ${cause}.` : `Not loaded: ${cause}.`;
  return html("p", { class: "notice warn", "data-key": "stale" }, text);
}

/** A titled panel. Its content is built only once the feed has data. */
export function panel(title, feed, content) {
  return [
    html("h2", {}, title),
    staleNote(feed),
    feed.data ? content(feed.data) : !feed.isStale && empty("Loading…"),
  ];
}

/** A list that scrolls, by keyboard too. */
export const scrollingList = (items) => html("ul", { class: "list", tabindex: 0 }, items);

export function table(headings, rows) {
  return html("table", {},
    html("thead", {}, html("tr", {}, headings.map((text) => html("th", { scope: "col" }, text)))),
    html("tbody", {}, rows.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell))))));
}
