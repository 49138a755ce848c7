// The top of an order's page: how it stands, what to tell the customer, and what to do.

import { html } from "../dom.js";
import { words } from "../format.js";
import { say } from "../language.js";
import { inConflict, isOpen } from "./attempt.js";
import { refundAdvice, refundsOf } from "./refunds.js";
import { STANDINGS } from "./standings.js";

const TONES = ["bad", "warn"];
const OPEN_STANDINGS = ["sending", "unknown", "awaiting_payment"];

/** Old news of a failure must not send a customer off to pay again. */
const UNCONFIRMED = {
  tone: "warn",
  title: say("Not paid when last recorded", "最近一次记录为未支付"),
  tell: [
    say(
      "We cannot confirm the state of your payment right now. If you have paid, please do not pay again.",
      "我们暂时无法确认您的支付状态。如果您已经付款，请不要重复支付。",
    ),
  ],
  todo: [
    say(
      "A newer payment may be missing here. Look again when this page is up to date.",
      "可能有更新的支付尚未显示，请等本页数据恢复最新后再看。",
    ),
  ],
};

/** What one word for the whole order leaves out. */
function otherAttempts({ attempts, standing }) {
  const isCharged = (it) => it.status === "SUCCEEDED" || inConflict(it);
  return [
    attempts.some((it) => it.conflict && !isCharged(it)) && {
      todo: [
        say(
          "An earlier charge was recorded as given back when its conflict was closed. The timeline says by whom, and why.",
          "此前有一笔扣款在处理冲突时被记为已退还，处理人和原因见时间线。",
        ),
      ],
    },
    [...OPEN_STANDINGS, "not_paid"].includes(standing) &&
      attempts.some(({ status }) => status === "SUCCEEDED") && {
        tone: "warn",
        todo: [
          say(
            "An earlier payment under this order number succeeded. Before the customer pays, make sure that it was refunded, or was for another purchase.",
            "这个订单号此前有一笔成功的支付。客户付款之前，请先确认那笔已退款，或属于另一次购买。",
          ),
        ],
      },
    !OPEN_STANDINGS.includes(standing) &&
      attempts.some((it) => isOpen(it) && !isCharged(it)) && {
        tone: "warn",
        todo: [
          say(
            "Another payment of this order is still open, and could turn out to be a second charge. Have it cancelled or resolved.",
            "这笔订单还有另一笔支付未完成，可能造成重复扣款，请取消或人工处理。",
          ),
        ],
      },
  ].filter(Boolean);
}

export function advice(order, channels, isCurrent) {
  const main =
    order.standing === "not_paid" && !isCurrent
      ? UNCONFIRMED
      : (STANDINGS[order.standing]?.(order, channels) ?? { tone: "plain", title: words(order.standing) });
  const parts = [main, ...otherAttempts(order), ...refundAdvice(refundsOf(order), channels, isCurrent)];
  const lines = (name) => [...new Set(parts.flatMap((part) => part[name] ?? []).filter(Boolean))];
  const tone = TONES.find((grave) => parts.some((part) => part.tone === grave)) ?? main.tone;
  const todo = lines("todo");
  return html(
    "section",
    { id: "advice", class: `card urgent ${tone}`, "data-key": "advice" },
    html("h2", { "aria-live": "polite" }, main.title),
    html(
      "div",
      { id: "tell" },
      html("h3", {}, say("Tell the customer", "可以告知客户")),
      html("blockquote", {}, lines("tell").join(say(" ", ""))),
    ),
    html(
      "div",
      { id: "todo" },
      html("h3", {}, say("What to do", "客服应该做什么")),
      html(
        "ul",
        {},
        (todo.length > 0 ? todo : [say("Nothing.", "无需处理。")]).map((line) => html("li", {}, line)),
      ),
    ),
  );
}
