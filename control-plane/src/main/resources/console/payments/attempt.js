// What can be read from one attempt to pay or to refund, and what its states are called.

import { money, words } from "../format.js";
import { say } from "../language.js";
import { badge } from "../parts.js";

/** In English they keep the names that the API, the CLI and the manual use. */
export const STATES = {
  IN_FLIGHT: { name: say("IN FLIGHT", "处理中"), tone: "info", isOpen: true },
  UNKNOWN: { name: say("UNKNOWN", "结果未知"), tone: "warn", isOpen: true },
  PENDING: { name: say("PENDING", "待确认"), tone: "info", isOpen: true },
  SUCCEEDED: { name: say("SUCCEEDED", "成功"), tone: "good" },
  FAILED: { name: say("FAILED", "失败"), tone: "plain" },
  CANCELLED: { name: say("CANCELLED", "已取消"), tone: "plain" },
  RELEASED: { name: say("RELEASED", "已释放"), tone: "plain" },
};

const CONFLICT_NAMES = {
  late_success: say("late success", "迟到的成功"),
  late_failure: say("late failure", "迟到的失败"),
  amount_mismatch: say("other amount", "金额不符"),
  never_seen: say("never sent", "未发往该渠道"),
};

export const isRefund = (it) => it.kind === "refund";

export const isOpen = (it) => STATES[it.status]?.isOpen === true;

export const inConflict = (it) => it.conflict?.open === true;

/** Only the journal knows this, and marks it in the last query's answer. */
export const isStuck = (it) => it.status === "PENDING" && it.last_query?.startsWith("STUCK") === true;

export const stateName = (state) => STATES[state]?.name ?? words(state);

export const kindName = (it) => (isRefund(it) ? say("Refund", "退款") : say("Payment", "支付"));

/** An attempt that no request named has only the channel's name for it. */
export const orderName = (it) => it.order ?? it.key ?? it.channel_reference ?? it.attempt;

export const refundName = (it) => it.refund ?? it.key;

export const amountOf = (it, amount = it.amount) => (amount === undefined ? undefined : money(amount, it.currency));

/** Without a currency its decimals are a guess, which no customer should hear. */
export const amountToTell = (it) => it.currency && amountOf(it, it.paid_amount);

export function badges(it) {
  const kind = it.conflict && (CONFLICT_NAMES[it.conflict.kind] ?? words(it.conflict.kind));
  return [
    badge(stateName(it.status), STATES[it.status]?.tone ?? "plain"),
    isStuck(it) && badge(say("stuck", "退款异常"), "bad"),
    it.conflict &&
      (inConflict(it)
        ? badge(say(`conflict: ${kind}`, `冲突：${kind}`), "bad")
        : badge(say("conflict closed", "冲突已处理"), "plain")),
  ];
}
