// Each kind of difference, in plain words.

import { say } from "../language.js";

const kind = (name, meaning) => ({ name, meaning });

export const KINDS = {
  MISSING_IN_JOURNAL: kind(
    say("Not in our records", "我方无记录（长款）"),
    say(
      "The channel took this payment, but we have no such order on this channel.",
      "渠道收了这笔款，但我方在该渠道没有这个订单。",
    ),
  ),
  NOT_SUCCEEDED: kind(
    say("Paid, but not by our records", "渠道成功，我方未成功"),
    say("The channel took this payment, but we do not have it as paid.", "渠道收了这笔款，但我方的状态不是成功。"),
  ),
  MISSING_IN_STATEMENT: kind(
    say("Not on the statement", "对账单无记录（短款）"),
    say("We have this order as paid, but the statement does not list it.", "我方记为支付成功，但对账单上没有这笔款。"),
  ),
  AMOUNT_DIFFERS: kind(
    say("Amount differs", "金额不符"),
    say("The statement has another amount or currency than we do.", "对账单的金额或币种与我方不一致。"),
  ),
  PAID_TWICE: kind(
    say("Paid twice", "重复支付"),
    say(
      "This order has more than one payment. The customer may be owed a refund.",
      "这个订单有不止一笔支付，可能需要给客户退款。",
    ),
  ),
  PAID_ON_TWO_CHANNELS: kind(
    say("Paid on two channels", "跨渠道重复支付"),
    say(
      "Another channel took a payment for this order too. The customer may be owed a refund.",
      "另一个渠道也收了这个订单的款，可能需要给客户退款。",
    ),
  ),
  REFUND_WITHOUT_PAYMENT: kind(
    say("Refund without a payment", "退款无对应支付"),
    say("The channel refunded an order that we do not have as paid.", "渠道退了款，但我方没有这个订单的成功支付。"),
  ),
  REFUND_EXCEEDS_PAYMENT: kind(
    say("Refunded too much", "超额退款"),
    say(
      "This order's refunds, with those of earlier days, are more than was paid.",
      "这个订单的累计退款（含之前各日）超过了支付金额。",
    ),
  ),
  REFUND_MISSING_IN_JOURNAL: kind(
    say("Refund not in our records", "我方无此退款"),
    say("The channel made a refund that did not go through Switchback.", "渠道退了款，但这笔退款没有经过 Switchback。"),
  ),
  REFUND_NOT_SUCCEEDED: kind(
    say("Refunded, but not by our records", "渠道已退，我方未成功"),
    say(
      "The statement lists this refund, but we do not have it as made.",
      "对账单上有这笔退款，但我方的状态不是成功。",
    ),
  ),
  REFUND_MISSING_IN_STATEMENT: kind(
    say("Refund not on the statement", "对账单无此退款"),
    say(
      "We have this refund as made, but the statement does not list it.",
      "我方记为退款成功，但对账单上没有这笔退款。",
    ),
  ),
  REFUND_AMOUNT_DIFFERS: kind(
    say("Refund amount differs", "退款金额不符"),
    say(
      "The statement has this refund with another amount or currency than we do.",
      "对账单上这笔退款的金额或币种与我方不一致。",
    ),
  ),
  REFUNDED_TWICE: kind(
    say("Refunded twice", "重复退款"),
    say("We made this refund once, but it is listed more than once.", "我方只退了一次，对账单却记了不止一次。"),
  ),
  ODD_ROW: kind(
    say("Odd row", "异常行"),
    say(
      "This line is no certain payment or refund, and is in no total.",
      "无法确定这一行是支付还是退款，未计入任何合计。",
    ),
  ),
};
