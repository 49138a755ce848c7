// One attempt to pay or to refund: its names, its amounts and its timeline.

import { html } from "../dom.js";
import { number, time } from "../format.js";
import { say } from "../language.js";
import { amountOf, badges, inConflict, isOpen, isRefund, kindName, refundName } from "./attempt.js";
import { timeline } from "./timeline.js";

function terms(style, pairs) {
  return html(
    "dl",
    { class: style },
    pairs.map(
      ([term, value]) => value && html("div", { "data-key": term }, html("dt", {}, term), html("dd", {}, value)),
    ),
  );
}

/** Only what a channel or a person has confirmed counts as paid. */
function amounts(it) {
  const moved = it.status === "SUCCEEDED" || inConflict(it);
  // The channel's amount may be in another currency, so it is left to the timeline.
  const isDisputed = inConflict(it) && it.conflict.kind !== "late_success" && it.conflict.kind !== "never_seen";
  const hasRefunds = it.refunded > 0 || it.refunding > 0;
  const paid = isDisputed ? say("Disputed", "有争议") : amountOf(it, it.paid_amount);
  const sum = (amount) => (moved || hasRefunds) && amount !== undefined && amountOf(it, amount);
  return terms("amounts", [
    [say("Asked for", isRefund(it) ? "申请金额" : "应付"), amountOf(it) ?? say("Not known", "未知")],
    [isRefund(it) ? say("Returned", "实退") : say("Paid", "实付"), moved && paid],
    [say("Refunded", "已退款"), sum(it.refunded)],
    [say("Reserved", "退款占用"), sum(it.refunding)],
    [say("Left to refund", "可退余额"), moved && sum(it.refundable)],
  ]);
}

function facts(it) {
  const code = (text) => text && html("code", {}, text);
  const references = new Set(it.timeline.map(({ reference }) => reference).filter(Boolean));
  const asked = (value) => isOpen(it) && value;
  return terms("facts", [
    [say("Key", "幂等键"), code(it.key)],
    [say("Known to the channel as", "渠道侧单号"), code(it.channel_reference)],
    [say("Transaction", "渠道流水号"), code([...references].join(", "))],
    [say("Attempt", "尝试编号"), code(it.attempt)],
    [say("Payable until", "支付截止"), asked(it.expires_at && time(it.expires_at))],
    [say("Queries", "查询次数"), asked(it.askable && number(it.queries))],
    [say("Last answer", "上次查询结果"), asked(code(it.last_query))],
    [say("Next query", "下次查询"), asked(it.askable && it.next_query_at && time(it.next_query_at))],
  ]);
}

export function attemptCard(it, actions) {
  const title = [kindName(it), isRefund(it) && refundName(it), it.channel && `· ${it.channel}`]
    .filter(Boolean)
    .join(" ");
  return html(
    "article",
    { class: `card attempt ${it.kind ?? "payment"}`, "data-key": it.attempt },
    html("header", { class: "row" }, html("h3", {}, title), badges(it), actions),
    html("div", {}, amounts(it), facts(it)),
    timeline(it),
  );
}
