// A titled list of attempts, with its total and the offer of newer rows.

import { address } from "../address.js";
import { html } from "../dom.js";
import { time } from "../format.js";
import { say } from "../language.js";
import { empty, link, muted, numberColumn, sheet, staleNote } from "../parts.js";
import { amountOf, badges, isRefund, kindName, orderName, refundName } from "./attempt.js";
import { totalOf } from "./search.js";

/** A success that was never sent names no identity, so its order number may be that of several. */
export function orderAddress({ order, identity, attempt }) {
  return address("order", order === undefined || attempt.startsWith("unseen-") ? { attempt } : { order, identity });
}

function names(it) {
  const others = [
    it.identity && `${say("identity", "身份")} ${it.identity}`,
    isRefund(it) && `${say("refund", "退款单号")} ${refundName(it)}`,
    !isRefund(it) &&
      it.key &&
      (it.order === undefined ? say("a key; no order", "幂等键，无订单号") : `${say("key", "幂等键")} ${it.key}`),
  ];
  return [link(orderAddress(it), orderName(it)), html("small", { class: "muted" }, others.filter(Boolean).join(" · "))];
}

const COLUMNS = [
  { heading: say("Order", "订单"), cell: names },
  { heading: say("State", "状态"), cell: (it) => html("span", { class: "row" }, badges(it)) },
  { heading: say("Kind", "类型"), cell: kindName },
  { heading: say("Channel", "渠道"), cell: (it) => it.channel },
  { heading: say("Began", "发起时间"), cell: (it) => html("time", {}, time(it.created_at)) },
  numberColumn(say("Amount", "金额"), (it) => amountOf(it)),
];

/** It is always there, so that it moves nothing when it has news. */
function offer(rows, draw) {
  const { waiting, data } = rows;
  const many = `${waiting}${data.next && waiting === data.payments.length ? "+" : ""}`;
  const onclick = () => {
    rows.catchUp();
    rows.expire();
    draw();
  };
  return html(
    "button",
    { class: waiting > 0 ? "offer primary" : "offer quiet", onclick },
    waiting > 0 ? say(`Show ${many} new`, `显示 ${many} 条新记录`) : say("Refresh", "刷新"),
  );
}

/** `whenEmpty` stands in for no rows, and `footer` follows them. */
export function attemptTable({ id, title, tone, meaning, whenEmpty, footer }, rows, draw) {
  const { data, shown } = rows;
  const isUrgent = tone && data?.total > 0;
  return html(
    "section",
    { id, class: `card attempts ${isUrgent ? `urgent ${tone}` : "plain"}`, "data-key": id },
    html(
      "header",
      {},
      html("h2", {}, title, " ", data && html("span", { class: "badge total" }, totalOf(data))),
      data && offer(rows, draw),
    ),
    meaning && shown?.size > 0 && html("p", { "data-key": "meaning" }, muted(meaning)),
    staleNote(rows),
    !data && !rows.isStale && empty(say("Loading…", "加载中…")),
    data && (shown.size > 0 ? sheet(COLUMNS, [...shown.values()], (it) => it.attempt) : whenEmpty),
    data && footer,
  );
}
