// How the report is counted, in short. docs/report.md and docs/incidents.md have all of it.

import { html } from "../dom.js";
import { say } from "../language.js";

const RULES = [
  [
    say("Days", "日期"),
    say(
      "A payment or a refund counts on the day it began, as it stands now. So does the export of payments. A statement lists it on the day the money moved, so the two can differ around midnight.",
      "支付和退款按发起日统计，状态取当前值，与支付导出一致。对账单按资金发生日列示，所以零点前后两者可能不同。",
    ),
  ],
  [
    say("Approval", "成功率"),
    say(
      "Succeeded, as a share of succeeded and declined. Payments that never passed the gateway are left out.",
      "成功笔数 ÷（成功 + 失败）。未经网关的支付不计入。",
    ),
  ],
  [
    say("Paid", "支付金额"),
    say(
      "What the succeeded payments were verified to have paid, or else what they asked for, before refunds and fees. Currencies are never added together.",
      "成功支付的实付金额（没有则取请求金额），未扣除退款和手续费。不同币种不相加。",
    ),
  ],
  [
    say("Conflicts", "冲突"),
    say("Those still open. Each is also counted under its state.", "尚未处理的冲突。每笔同时计入它所处的状态。"),
  ],
  [
    say("Fees", "手续费"),
    say(
      "Only from a reconciled statement of a whole day, in the statement's own time zone. A day without one has no figure.",
      "只取自已对账的全天对账单，按对账单自己的时区分日。没有对账单的日期不显示手续费。",
    ),
  ],
  [
    say("Incidents", "故障"),
    say(
      "From the first failures that took a channel out of rotation until it is fully back. Each is counted whole, also where it crosses midnight.",
      "从导致渠道被摘除的最初失败算起，到渠道完全恢复为止。跨零点的故障也整体统计。",
    ),
  ],
  [
    say("What it cost", "损失"),
    say(
      "Orders with a payment that the fault left unpaid, and that have not been paid since. Declines do not count, and customers who never tried are on no record.",
      "因故障支付失败、此后也没有支付成功的订单。渠道正常拒绝的支付（如余额不足）不算在内，没有发起支付的顾客不在记录之中。",
    ),
  ],
  [
    say("What Switchback saved", "Switchback 挽回"),
    say(
      "Payments that went to another channel instead, and were paid there. That assumes they would have failed on this one, which is less sure after maintenance or an operator's override. An order that was paid later may be among them, so do not add the two.",
      "改走其他渠道并支付成功的支付。这里假定它们在原渠道会失败；对于计划维护和人工摘除，未必如此。后来支付成功的订单也可能在其中，两者不要相加。",
    ),
  ],
];

const GAIN = [
  say("Estimated gain", "估算收益"),
  say(
    "An estimate, not a count. A channel that approves less keeps a few payments, and they show how the configured weights would have done. The true gain is within the range about 19 times in 20. It counts first attempts, so a declined order that a retry would have paid is not netted off.",
    "是估算，不是实际计数。成功率较低的渠道仍保留少量支付，据此推算按配置的权重分流会有怎样的结果。真实值约有 95% 的把握落在区间内。只统计首次支付，失败后重试本可成功的订单没有扣除。",
  ),
];

export const method = (hasGains) =>
  html(
    "details",
    { id: "report-method", class: "card", "data-key": "method" },
    html("summary", {}, say("How this is counted", "统计口径")),
    html(
      "dl",
      {},
      (hasGains ? [...RULES, GAIN] : RULES).map(([term, text]) => [html("dt", {}, term), html("dd", {}, text)]),
    ),
  );
