// For each standing of an order: what the customer can be told, and what support should do.
// Nothing here may promise what the journal does not know.

import { time } from "../format.js";
import { say } from "../language.js";
import { amountToTell, inConflict, isOpen } from "./attempt.js";
import { isChannelDown, isChannelOut, whatHappensNext } from "./waiting.js";

const DO_NOT_PAY = say("Please do not pay again.", "请不要重复支付。");
const RECEIVED = say("We have received your payment.", "您的付款我们已经收到。");
const ESCALATE = say(
  "Look each payment up in its provider's console. Then either keep the money, or refund it, and close the conflict. The order is locked until then.",
  "请到渠道后台逐笔核实，然后决定保留款项或退款，再处理冲突。在此之前订单保持锁定。",
);

function paid({ attempts }) {
  const it = attempts.find(({ status }) => status === "SUCCEEDED");
  const amount = it && !it.conflict && amountToTell(it);
  return {
    tone: "good",
    title: say("Paid", "已支付"),
    tell: [
      amount ? say(`We have received your payment of ${amount}.`, `我们已收到您支付的 ${amount}。`) : RECEIVED,
      DO_NOT_PAY,
    ],
    todo: [
      say(
        "If your own system still shows the order as unpaid, correct it there.",
        "如果业务系统仍显示未支付，请在业务系统中更正。",
      ),
    ],
  };
}

function unknown({ attempts }, channels) {
  const it = attempts.find(({ status }) => status === "UNKNOWN") ?? attempts[0];
  const hasOrder = it.order !== undefined;
  return {
    tone: "warn",
    title: say("Not known yet: the customer may have been charged", "结果未知：客户可能已被扣款"),
    tell: [
      isChannelDown(it, channels) && say("The payment channel is having trouble.", "支付渠道目前出现故障。"),
      say(
        "We cannot yet tell whether your payment went through. Please do not pay again, and do not place a new order.",
        "目前还无法确认您的付款是否成功。请不要重复支付，也不要重新下单。",
      ),
      hasOrder && say("Meanwhile no second charge can be made for this order.", "在此期间，这笔订单不会被再次扣款。"),
      say(
        "If you were charged, it will count as your payment. If not, you can pay once we know.",
        "如果已经扣款，将计为本次付款；如果没有扣款，确认后即可重新支付。",
      ),
    ],
    todo: [
      say(
        "Never say that it failed. Waiting alone does not make it fail.",
        "切勿告知客户支付失败。它不会仅因等待而变为失败。",
      ),
      ...whatHappensNext(it, channels),
      !hasOrder &&
        say(
          "No order number is known, so only its key is locked: a try with a new key would be charged.",
          "这笔支付没有订单号，因此只锁定了幂等键：换一个幂等键重试会再次扣款。",
        ),
    ],
  };
}

function awaitingPayment({ attempts }, channels) {
  const it = attempts.find(isOpen) ?? attempts[0];
  const hasExpired = Date.parse(it.expires_at) <= Date.now();
  const until = it.expires_at ? say(`, until ${time(it.expires_at)}`, `（${time(it.expires_at)} 前有效）`) : "";
  return {
    tone: "info",
    title: say("Waiting for the payment", "等待付款"),
    tell: [
      say(
        "No payment has been confirmed to us yet. If you have paid, please do not pay again.",
        "我们还没有收到付款确认。如果您已经付款，请不要重复支付。",
      ),
      hasExpired
        ? say(
            "The time to pay has run out, and we are waiting for the provider to confirm that.",
            "支付时限已过，我们正在等待渠道确认。",
          )
        : say(
            `If not, and you have its payment page or QR code, use that${until}. Otherwise this payment must be closed before you can start another.`,
            `如果还没有付款，且原来的支付页面或二维码还在，请继续使用${until}；否则需要先关闭这笔支付，才能重新发起。`,
          ),
    ],
    todo: [
      ...whatHappensNext(it, channels),
      it.cancellable
        ? say(
            "If the customer has no page or QR code, or wants to pay another way, have this payment cancelled first.",
            "如果客户没有支付页面或二维码，或想换一种方式支付，请先取消这笔支付。",
          )
        : say(
            "It cannot be cancelled from here. Offer no other way to pay until it is closed at the provider, and resolved here.",
            "这笔支付无法在此取消。在渠道后台关单并在此人工处理之前，不要让客户换其他方式支付。",
          ),
    ],
  };
}

function conflict({ attempts }) {
  const isOverAmount = attempts.some((it) => inConflict(it) && it.conflict.kind === "amount_mismatch");
  return {
    tone: "bad",
    title: isOverAmount
      ? say("Conflict: another amount was paid", "冲突：实付金额不符")
      : say("Conflict: a person must check", "冲突：需要人工核实"),
    tell: [
      say(
        "The provider's record of this order differs from ours, and it needs to be checked.",
        "渠道对这笔订单的记录与我们的不一致，需要核实。",
      ),
      DO_NOT_PAY,
    ],
    todo: [attempts.some(inConflict) && ESCALATE],
  };
}

function paidTwice({ attempts }) {
  return {
    tone: "bad",
    title: say("The customer paid twice", "客户重复付款"),
    tell: [
      say(
        "Our records show more than one charge for this order, and that needs to be checked.",
        "记录显示这笔订单被扣款不止一次，需要核实。",
      ),
      DO_NOT_PAY,
    ],
    todo: [
      attempts.some(inConflict)
        ? ESCALATE
        : say(
            "Both charges were kept. See at the provider whether one is owed back.",
            "两笔扣款都已保留，请到渠道后台核实是否应退还其中一笔。",
          ),
    ],
  };
}

function notPaid({ attempts }, channels) {
  const [{ channel }] = attempts;
  const isOut = isChannelOut(attempts[0], channels);
  return {
    tone: "plain",
    title: say("Not paid", "未支付"),
    tell: [
      attempts.some((it) => it.conflict)
        ? say("This order is not paid now. You can pay again.", "这笔订单目前未支付，您可以重新支付。")
        : say(
            "By our records your latest payment did not go through. You can pay again.",
            "根据我们的记录，您最近一次付款没有成功，可以重新支付。",
          ),
      isOut &&
        say(
          "The same way of paying may not work just now. If so, try later, or choose another.",
          "原支付方式可能暂时无法使用，届时请稍后再试或换一种方式。",
        ),
    ],
    todo: [
      say(
        "If the customer can show a charge, look it up in the provider's console before they pay again.",
        "如果客户能出示扣款记录，请先到渠道后台核实，再让客户重新支付。",
      ),
      isOut &&
        say(
          `The channel ${channel} is out of rotation. If its route has no other, a new try may fail too.`,
          `渠道 ${channel} 目前已摘除。如果该路由没有其他渠道，重试也可能失败。`,
        ),
    ],
  };
}

const fixed =
  (tone, title, tell, todo = []) =>
  () => ({ tone, title, tell, todo });

export const STANDINGS = {
  paid,
  unknown,
  conflict,
  awaiting_payment: awaitingPayment,
  not_paid: notPaid,
  refunding: fixed("info", say("A refund is open", "退款处理中"), []),
  partly_refunded: fixed("good", say("Paid, and partly refunded", "已支付，部分退款"), [RECEIVED]),
  refunded: fixed("good", say("Refunded", "已退款"), []),
  sending: fixed(
    "info",
    say("Being sent", "支付处理中"),
    [say("Your payment is being processed.", "您的付款正在处理中。"), DO_NOT_PAY],
    [
      say(
        "Wait a moment. It gets a result, or becomes UNKNOWN, when its request ends.",
        "请稍候。请求结束时它会有结果，或变为“结果未知”。",
      ),
    ],
  ),
  paid_twice: paidTwice,
  paid_after_failure: fixed(
    "bad",
    say("Conflict: the customer paid, although we said it failed", "冲突：我方记为失败，但客户已付款"),
    [
      say(
        "The provider reports that you were charged, although the payment was shown as unsuccessful. We will either complete the order or refund you.",
        "虽然之前显示支付未成功，但渠道表示您已被扣款。我们会为您完成订单或办理退款。",
      ),
      DO_NOT_PAY,
    ],
    [ESCALATE],
  ),
  never_seen: fixed(
    "plain",
    say("Only refunds are recorded", "只有退款记录"),
    [],
    [
      say(
        "The payment did not pass through Switchback, which does not mean that it was not made. Look it up in your own system.",
        "这笔订单的支付没有经过 Switchback，这并不说明客户没有付款。请到业务系统中核实。",
      ),
    ],
  ),
};
