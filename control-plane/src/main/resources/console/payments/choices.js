// The states that a person may give an attempt, each with what follows from it.
// The daemon decides; this keeps what transitions.lua would refuse off the form.

import { say } from "../language.js";
import { inConflict, isOpen, isRefund, isStuck } from "./attempt.js";

const FREES_ORDER = say(
  "This frees the order: if the customer did pay, they can be charged a second time.",
  "订单将被解锁：如果客户其实已经付款，可能被再次扣款。",
);
const FREES_AMOUNT = say(
  "This frees its amount: if the money did go back, it can be refunded a second time.",
  "占用的金额将被释放：如果款项其实已经退回，可能被重复退款。",
);

const PAYMENT = {
  SUCCEEDED: [
    say("The provider shows it as paid.", "渠道显示已付款。"),
    say(
      "The order counts as paid for good, and your service may deliver it.",
      "订单将永久记为已支付，业务系统可能随即发货。",
    ),
  ],
  FAILED: [say("The provider declined it.", "渠道已拒绝这笔支付。"), FREES_ORDER],
  CANCELLED: [say("It is closed at the provider, and can no longer be paid.", "渠道已关单，无法再支付。"), FREES_ORDER],
  RELEASED: [
    say(
      "It never reached the provider, and no longer can. Its key, if it has one, can be used again.",
      "请求没有到达渠道，也不会再到达。如有幂等键，可以再次使用。",
    ),
    FREES_ORDER,
  ],
  PENDING: [
    say("The provider has it, and the customer can still pay.", "渠道已受理，客户仍可付款。"),
    say("The order stays locked.", "订单保持锁定。"),
  ],
};

const REFUND = {
  SUCCEEDED: [
    say("The money went back to the customer.", "款项已退回客户。"),
    say("Its amount counts as refunded for good.", "这笔金额将永久记为已退款。"),
  ],
  FAILED: [say("No money went back, and none will.", "款项没有退回，也不会再退回。"), FREES_AMOUNT],
  RELEASED: [
    say(
      "It never reached the provider, and no longer can. Its key, if it has one, can be used again.",
      "请求没有到达渠道，也不会再到达。如有幂等键，可以再次使用。",
    ),
    FREES_AMOUNT,
  ],
  PENDING: [
    say("The provider has accepted it, and is not done.", "渠道已受理，尚未完成。"),
    say("Its amount stays reserved.", "金额保持占用。"),
  ],
};

const PAYMENT_IN_CONFLICT = {
  SUCCEEDED: [
    say("Keep the money.", "保留这笔款项。"),
    say(
      "This payment counts as paid. If another did too, the customer has paid twice.",
      "这笔支付将记为成功。如果还有另一笔成功的支付，客户就付了两次。",
    ),
  ],
  CANCELLED: [
    say("The charge has already been refunded.", "这笔扣款已经退还客户。"),
    say(
      "This sends no money back. It frees the order for another charge, unless another payment holds it.",
      "此操作不会退款。除非另有支付占用，订单将被解锁，可以再次扣款。",
    ),
  ],
};

function allowed(it) {
  // While its request is under way it may still go through, and a stuck refund has left the merchant.
  if (it.status === "IN_FLIGHT" || isStuck(it)) return ["SUCCEEDED"];
  const final = ["SUCCEEDED", "FAILED", "CANCELLED"];
  return it.status === "UNKNOWN" && !inConflict(it) ? [...final, "RELEASED", "PENDING"] : final;
}

export function choices(it) {
  if (!isOpen(it) && !inConflict(it)) return [];
  const payment = inConflict(it) ? PAYMENT_IN_CONFLICT : PAYMENT;
  return Object.entries(isRefund(it) ? REFUND : payment)
    .filter(([status]) => allowed(it).includes(status))
    .map(([status, [when, follows]]) => ({ status, when, follows }));
}
