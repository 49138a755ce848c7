// Resolving and cancelling an attempt, for a token with the scope money.

import { ask, reasonField } from "../dialog.js";
import { html } from "../dom.js";
import { say } from "../language.js";
import { amountOf, badges, inConflict, isRefund, orderName, refundName, stateName } from "./attempt.js";
import { choices } from "./choices.js";
import { sendCancellation, sendResolution } from "./settle.js";

function subject(it) {
  const names = [orderName(it), it.identity, isRefund(it) && refundName(it), it.channel, amountOf(it)];
  return html("p", { class: "row" }, html("strong", {}, names.filter(Boolean).join(" · ")), badges(it));
}

function resolveLabel(it) {
  if (inConflict(it)) return say("Close the conflict", "处理冲突");
  return isRefund(it) ? say("Resolve the refund", "人工处理退款") : say("Resolve the payment", "人工处理支付");
}

function resolve(it) {
  const choice = ({ status, when, follows }) =>
    html(
      "label",
      { class: "check choice" },
      html("input", { type: "radio", name: "status", value: status, required: true }),
      html("span", {}, html("strong", {}, stateName(status)), " ", when, html("small", { class: "muted" }, follows)),
    );
  return ask({
    title: resolveLabel(it),
    content: [
      subject(it),
      html(
        "p",
        {},
        say(
          "Look it up in the provider's console first. This changes only Switchback's record, and tells the provider nothing.",
          "请先到渠道后台核实。此操作只修改 Switchback 的记录，不会通知渠道。",
        ),
      ),
      html(
        "fieldset",
        { class: "choices" },
        html("legend", {}, say("What is true?", "实际情况是？")),
        choices(it).map(choice),
      ),
      reasonField(say("What you saw, and where", "你在哪里看到了什么")),
    ],
    confirm: say("Resolve", "确认处理"),
    isDangerous: true,
    send: (fields) => sendResolution(it, fields),
  });
}

function cancel(it) {
  return ask({
    title: say("Cancel the payment", "取消支付"),
    content: [
      subject(it),
      html(
        "p",
        {},
        say(
          "Switchback asks the channel to close this payment. Only if the channel confirms that is the order freed, so that the customer can pay again.",
          "Switchback 将请求渠道关单。只有渠道确认关单后，订单才会解锁，客户才能重新支付。",
        ),
      ),
      html(
        "p",
        {},
        say(
          "If the customer has paid already, it becomes SUCCEEDED. Nothing is refunded.",
          "如果客户已经付款，状态将变为“成功”，不会退款。",
        ),
      ),
      reasonField(say("Such as: wants to pay by card", "例如：客户想改用银行卡")),
    ],
    confirm: say("Close it at the channel", "向渠道关单"),
    isDangerous: true,
    send: (fields) => sendCancellation(it, fields),
  });
}

/** Each `run` resolves to the attempt `after` it, with a `text` and a `tone` for that; or to nothing. */
export function actionsFor(it) {
  return [
    it.cancellable && !inConflict(it) && { label: say("Cancel the payment", "取消支付"), run: () => cancel(it) },
    choices(it).length > 0 && { label: resolveLabel(it), run: () => resolve(it) },
  ].filter(Boolean);
}
