// Where the channels' statements and the journal disagree.

import { get } from "../api.js";
import { html } from "../dom.js";
import { count, money, words } from "../format.js";
import { badge, empty, muted, scrollingList } from "../parts.js";

const MOST_RUNS = 20;
const MOST_DIFFERENCES = 50;
const TONES = { MATCHED: "good", FAILED: "bad", NOT_READY: "warn" };

const isOpen = (run) => run.difference_count > 0 && !run.accepted;

function withDifferences({ channel, date }) {
  return get(`reconciliations/${encodeURIComponent(channel)}/${date}?limit=${MOST_DIFFERENCES}`);
}

/** The daemon lists days with open differences first. */
export async function loadRuns() {
  const { runs } = await get(`reconciliations?limit=${MOST_RUNS}`);
  return Promise.all(runs.map((run) => (isOpen(run) ? withDifferences(run) : run)));
}

const amount = (side, minorUnits, currency) =>
  minorUnits !== undefined && [`${side}:`, minorUnits, currency].filter((word) => word !== undefined).join(" ");

function difference(one) {
  const { kind, order, refund, line, status, detail } = one;
  const facts = [
    line && `line ${line}`,
    refund && `refund ${refund}`,
    amount("statement", one.statement_amount, one.statement_currency),
    amount("journal", one.journal_amount, one.journal_currency),
    status && words(status),
    detail,
  ];
  return html("li", {},
    order && [html("code", {}, order), " "], words(kind).toLowerCase(),
    html("p", { class: "muted" }, facts.filter(Boolean).join(" · ")));
}

function sums({ paid_total: paid, refunded_total: refunded, fee_total: fees, currency }) {
  const facts = [
    `paid ${money(paid, currency)}`,
    refunded > 0 && `refunded ${money(refunded, currency)}`,
    fees !== undefined && `fees ${money(fees, currency)}`,
  ];
  return html("p", { class: "muted" }, facts.filter(Boolean).join(" · "));
}

/** A line for each currency. */
function takings({ statement, status }) {
  const isBlank = !statement || (status === "NO_TRADES" && !statement.fee_total);
  return isBlank ? [] : [statement, ...(statement.other_currencies ?? [])].map(sums);
}

function verdict(run) {
  if (run.accepted) return badge(`${count(run.difference_count, "difference")}, accepted`, "plain");
  if (isOpen(run)) return badge(count(run.difference_count, "difference"), "bad");
  return badge(words(run.status).toLowerCase(), TONES[run.status] ?? "plain");
}

function day(run) {
  const { channel, date, differences, accepted } = run;
  const heading = [html("strong", {}, channel), " ", muted(date), " ", verdict(run)];
  const note = accepted ? `${accepted.by}: ${accepted.reason}` : run.detail;
  const content = isOpen(run)
    ? html("details", {},
      html("summary", {}, heading),
      takings(run),
      html("ul", {}, differences.map(difference)),
      html("p", { class: "muted" }, "Differences are in minor units. In full: ",
        html("code", {}, `switchback reconcile --channel ${channel} --date ${date} --stored`)))
    : [html("p", {}, heading), ...takings(run), note && html("p", { class: "muted" }, note)];
  return html("li", { "data-key": `${channel} ${date}` }, content);
}

export function runList(runs) {
  return runs.length > 0 ? scrollingList(runs.map(day)) : empty("No statement has been reconciled yet.");
}
