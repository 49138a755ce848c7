// Payments and refunds that need an answer or a person, each with what has happened to it.

import { get } from "../api.js";
import { html } from "../dom.js";
import { count, money, span, time, words } from "../format.js";
import { badge, empty, muted, scrollingList } from "../parts.js";

/** The most urgent first, each with the options by which `payment list` gives the rest. */
const LISTS = [
  ["kind=payment,refund&conflict=true", "--conflicts"],
  ["kind=payment,refund&state=UNKNOWN", "--state UNKNOWN"],
  ["kind=refund&state=PENDING", "--kind refund --state PENDING"],
];

export const loadPayments = () => Promise.all(LISTS.map(async ([query, options]) =>
  ({ ...await get(`payments?${query}&limit=50`), options })));

function step({ at, event, source, status, channel, detail, actor }) {
  const origin = [words(event), source, channel, actor].filter(Boolean).join(" · ");
  return html("li", { class: "entry" },
    html("time", {}, time(at)),
    html("p", {}, html("strong", {}, words(status)), " ", muted(origin), detail && html("br", {}), detail));
}

function queries({ queries: asked, last_query, next_query_at }) {
  return [
    asked > 0 ? `Queried ${count(asked, "time")}.` : "Not queried yet.",
    last_query && ` Last result: ${last_query}.`,
    next_query_at && ` Next query at ${time(next_query_at)}.`,
  ];
}

function payment(it, nowMs) {
  const facts = [
    it.channel,
    it.amount !== undefined && money(it.amount, it.currency),
    `${span(nowMs - Date.parse(it.created_at))} old`,
  ];
  const names = [
    it.refund && `refund ${it.refund}`,
    it.order && `order ${it.order}`,
    it.channel_reference && `channel reference ${it.channel_reference}`,
    it.identity && `identity ${it.identity}`,
    `attempt ${it.attempt}`,
  ];
  const kind = it.kind ?? "payment";
  const standing = it.conflict?.open
    ? badge(`${kind} conflict: ${words(it.conflict.kind)}`, "bad")
    : badge(`${kind} ${it.status}`, it.status === "UNKNOWN" ? "warn" : "info");
  return html("li", { "data-key": it.attempt },
    html("details", {},
      html("summary", {},
        html("code", {}, it.key ?? it.order), " ", standing, " ", muted(facts.filter(Boolean).join(" · "))),
      html("p", { class: "muted" }, names.filter(Boolean).join(" · ")),
      html("ol", {}, it.timeline.map(step)),
      html("p", { class: "muted" }, queries(it))));
}

export function paymentList(pages, nowMs) {
  // An open attempt that is in conflict is on two pages.
  const attempts = new Map(pages.flatMap((page) => page.payments).map((it) => [it.attempt, it]));
  return [
    pages.some((page) => !page.current)
      && html("p", { class: "notice warn" }, "The journal is behind, so this list may be stale."),
    attempts.size > 0
      ? scrollingList([...attempts.values()].map((it) => payment(it, nowMs)))
      : empty("No payment is UNKNOWN, no refund is open, and there is no conflict."),
    ...pages.filter((page) => page.next).map(({ options }) =>
      empty("Older ones are left out: ", html("code", {}, `switchback payment list ${options}`))),
  ];
}
