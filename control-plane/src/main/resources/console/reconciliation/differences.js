// A page of a run's differences, each with a way to its payment or refund.

import { address } from "../address.js";
import { html } from "../dom.js";
import { money, number } from "../format.js";
import { say } from "../language.js";
import { ANY, field, link, muted, numberColumn, select, sheet } from "../parts.js";
import { stateName } from "../payments/attempt.js";
import { KINDS } from "./kinds.js";
import { pager } from "./pager.js";
import { translated } from "./phrases.js";

/** Without an attempt, the number may be an order or a channel reference, and a search finds both. */
function subject({ attempt, order, refund, line, channel_reference: reference }) {
  const name = order || refund || attempt;
  const fact = (label, value) => value && html("p", { class: "muted" }, label, " ", value);
  return [
    name && link(attempt ? address("order", { attempt }) : address("payments", { q: name }), html("code", {}, name)),
    fact(say("refund", "退款单号"), refund),
    fact(say("channel reference", "渠道单号"), reference),
    line && html("p", { class: "muted" }, say(`line ${line}`, `第 ${line} 行`)),
  ];
}

function explanation({ kind, status, detail }) {
  const state = status && stateName(status);
  return [
    html("strong", {}, KINDS[kind].name),
    html("p", {}, KINDS[kind].meaning),
    status &&
      status !== "SUCCEEDED" &&
      html("p", { class: "muted" }, say(`At the time of the run: ${state}`, `对账时我方状态：${state}`)),
    detail && html("p", { class: "muted" }, translated(detail)),
  ];
}

const amount = (minorUnits, currency) => (minorUnits === undefined ? muted("–") : money(minorUnits, currency));

const COLUMNS = [
  { heading: say("Order", "订单"), cell: subject },
  { heading: say("What differs", "差异"), cell: explanation },
  numberColumn(say("Statement", "对账单金额"), (one) => amount(one.statement_amount, one.statement_currency)),
  numberColumn(say("Our records", "我方金额"), (one) => amount(one.journal_amount, one.journal_currency)),
];

/** `view` is the kind and offset on show, and `turn` is given another. */
export function differenceList({ differences, total, by_kind: byKind }, view, turn, download) {
  const kinds = Object.entries(byKind).map(([kind, { count }]) => [kind, `${KINDS[kind].name} (${number(count)})`]);
  const onchange = ({ target }) => turn({ kind: target.value, offset: 0 });
  const pages = (then) =>
    pager({ offset: view.offset, shown: differences.length, total }, (offset) => turn({ ...view, offset }).then(then));
  const toTheTop = () => {
    const section = document.getElementById("differences");
    section?.scrollIntoView();
    section?.focus({ preventScroll: true });
  };
  return html(
    "section",
    { id: "differences", class: "card closing", "data-key": "differences", tabindex: -1 },
    html("div", { class: "row" }, html("h2", {}, say("Differences", "差异明细")), download),
    html(
      "form",
      { class: "filters" },
      field(say("Kind", "类型"), select({ name: "kind", onchange }, [ANY, ...kinds], view.kind)),
    ),
    pages(),
    sheet(COLUMNS, differences, () => undefined),
    differences.length < total && pages(toTheTop),
  );
}
