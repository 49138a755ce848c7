// What several panels are made of.

import { address, go } from "./address.js";
import { html } from "./dom.js";
import { span } from "./format.js";
import { say } from "./language.js";

export const badge = (text, tone) => html("span", { class: `badge ${tone}` }, text);

export const muted = (...text) => html("span", { class: "muted" }, text);

export const empty = (...text) => html("p", { class: "empty" }, text);

export function staleNote(feed) {
  if (!feed.isStale) return undefined;
  const cause = feed.problem?.message ?? say("the daemon is slow to answer", "守护进程响应缓慢");
  const age = span(feed.ageMs);
  const text = feed.data
    ? say(`Stale, from ${age} ago: ${cause}.`, `这是 ${age}前的旧数据：${cause}。`)
    : say(`Not loaded: ${cause}.`, `未能加载：${cause}。`);
  return html("p", { class: "notice warn", "data-key": "stale" }, text);
}

/** A titled panel. Its content is built only once the feed has data. */
export function panel(title, feed, content) {
  return [
    html("h2", {}, title),
    staleNote(feed),
    feed.data ? content(feed.data) : !feed.isStale && empty(say("Loading…", "加载中…")),
  ];
}

/** A list that scrolls, by keyboard too. */
export const scrollingList = (items) => html("ul", { class: "list", tabindex: 0 }, items);

export function table(headings, rows) {
  return html(
    "table",
    {},
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        headings.map((text) => html("th", { scope: "col" }, text)),
      ),
    ),
    html(
      "tbody",
      {},
      rows.map((cells) =>
        html(
          "tr",
          {},
          cells.map((cell) => html("td", {}, cell)),
        ),
      ),
    ),
  );
}

/** A `sheet`'s column of numbers. */
export const numberColumn = (heading, cell) => ({ heading, cell, isNumber: true });

/**
 * A table of records, which a phone shows as lists. A column is `{ heading, cell(record) }`, with
 * `isNumber` to align it to the right.
 */
export function sheet(columns, records, keyOf) {
  const style = ({ isNumber }) => isNumber && "number";
  const cell = (column, record) =>
    html("td", { class: style(column), "data-heading": column.heading }, html("div", {}, column.cell(record)));
  return html(
    "table",
    { class: "sheet" },
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        columns.map((column) => html("th", { scope: "col", class: style(column) }, column.heading)),
      ),
    ),
    html(
      "tbody",
      {},
      records.map((record) =>
        html(
          "tr",
          { "data-key": keyOf(record) },
          columns.map((column) => cell(column, record)),
        ),
      ),
    ),
  );
}

export const field = (label, control) => html("label", {}, label, control);

/** `choices` are pairs of a value and its text. An address may name another, such as a removed channel. */
export function select(attributes, choices, chosen = "") {
  const all = new Map(choices);
  if (chosen && !all.has(chosen)) all.set(chosen, chosen);
  return html(
    "select",
    attributes,
    [...all].map(([value, text]) => html("option", { value, selected: value === chosen, "data-key": value }, text)),
  );
}

/** The choice that filters nothing. */
export const ANY = ["", say("Any", "全部")];

export const link = (href, ...text) => html("a", { href }, text);

/** A form whose fields become the parameters of this path. */
export function filters(path, ...fields) {
  const onsubmit = (event) => {
    event.preventDefault();
    go(address(path, Object.fromEntries(new FormData(event.target))));
  };
  return html("form", { class: "filters", role: "search", "data-key": "filters", onsubmit }, fields);
}
