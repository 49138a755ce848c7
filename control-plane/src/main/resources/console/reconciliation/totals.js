// What a run's statement adds up to, and its differences by kind.

import { html } from "../dom.js";
import { money, number } from "../format.js";
import { say } from "../language.js";
import { muted, numberColumn, sheet } from "../parts.js";
import { KINDS } from "./kinds.js";

export const currenciesOf = (takings) => (takings ? [takings, ...(takings.other_currencies ?? [])] : []);

const rows = (total) => say(`${number(total)} ${total === 1 ? "row" : "rows"}`, `${number(total)} 笔`);

function figure(name, amount, ...notes) {
  return html(
    "div",
    {},
    html("dt", {}, name),
    html(
      "dd",
      {},
      html("strong", {}, amount),
      notes.filter(Boolean).map((note) => html("p", {}, note)),
    ),
  );
}

/** A run from before matches were counted has no `matched`. */
function figures(sums, matched) {
  const { currency } = sums;
  const same = currenciesOf(matched).find((one) => one.currency === currency);
  const side = (name, count, total) => {
    const [agreed, amount] = [number(same?.[count] ?? 0), money(same?.[total] ?? 0, currency)];
    return figure(
      name,
      money(sums[total], currency),
      muted(rows(sums[count])),
      matched && sums[count] > 0 && muted(say(`${agreed} matched, for ${amount}`, `对平 ${agreed} 笔，共 ${amount}`)),
    );
  };
  return html(
    "dl",
    { class: "figures" },
    side(say("Paid", "支付"), "payments", "paid_total"),
    side(say("Refunded", "退款"), "refunds", "refunded_total"),
    "fee_total" in sums
      ? figure(say("Fees", "手续费"), money(sums.fee_total, currency))
      : figure(say("Fees", "手续费"), "–", muted(say("The statement shows none", "对账单未列出"))),
  );
}

export function statementTotals({ statement, matched }) {
  return html(
    "section",
    { id: "totals", class: "card closing", "data-key": "totals" },
    html("h2", {}, say("On the statement", "对账单合计")),
    currenciesOf(statement).map((sums) => figures(sums, matched)),
  );
}

const lines = (sums) => sums.map(({ amount, currency }) => html("div", {}, money(amount, currency)));

const COLUMNS = [
  { heading: say("Kind", "类型"), cell: ([kind]) => KINDS[kind].name },
  numberColumn(say("Count", "条数"), ([, { count }]) => number(count)),
  numberColumn(say("Statement", "对账单金额"), ([, one]) => lines(one.statement_sums)),
  numberColumn(say("Our records", "我方金额"), ([, one]) => lines(one.journal_sums)),
];

export function kindTotals(byKind) {
  return html(
    "section",
    { id: "kinds", class: "card closing", "data-key": "kinds" },
    html("h2", {}, say("Differences by kind", "差异汇总")),
    sheet(COLUMNS, Object.entries(byKind), ([kind]) => kind),
  );
}
