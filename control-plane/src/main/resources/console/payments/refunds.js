// What can be said of an order's refunds, whatever the order's standing.

import { say } from "../language.js";
import { amountToTell, inConflict, isOpen, isStuck, refundName } from "./attempt.js";
import { whatHappensNext } from "./waiting.js";

/** A refund is in the first situation that fits. Each text takes the names of all that are in it. */
const SITUATIONS = [
  {
    fits: inConflict,
    tone: "bad",
    tell: (names) =>
      say(
        `The provider's record of refund ${names} differs from ours, and it needs to be checked.`,
        `渠道对退款 ${names} 的记录与我们的不一致，需要核实。`,
      ),
    todo: say(
      "Make no other refund. Find out in the provider's console whether the money went back, then close the refund's conflict.",
      "不要另行退款。请到渠道后台核实款项是否已退回，再处理这笔退款的冲突。",
    ),
  },
  {
    fits: isStuck,
    tone: "bad",
    tell: (names) =>
      say(
        `Refund ${names} could not be paid into your account. We have to send it on by hand.`,
        `退款 ${names} 未能退入您的账户，需要我们人工处理。`,
      ),
    todo: say(
      "The refund is stuck, and will not finish by itself. Send it on in the provider's console. Make no other refund.",
      "退款异常，不会自动完成。请到渠道后台处理这笔退款，不要另行退款。",
    ),
  },
  {
    fits: ({ status }) => status === "PENDING",
    tell: (names) =>
      say(
        `Refund ${names} has been accepted, and is not yet confirmed as paid out.`,
        `退款 ${names} 已受理，尚未确认退回。`,
      ),
    todo: say(
      "Do not make the refund again: its amount is reserved. Promise no date.",
      "不要重复退款：这笔金额已被占用。不要承诺到账时间。",
    ),
  },
  {
    fits: isOpen,
    tone: "warn",
    tell: (names) =>
      say(
        `Refund ${names} has been requested. We cannot yet tell whether it was made.`,
        `退款 ${names} 已发起，目前还无法确认是否成功。`,
      ),
    todo: say(
      "Do not make the refund again, here or at the provider: it may have been made.",
      "不要重复退款，也不要在渠道后台退款：它可能已经成功。",
    ),
  },
  {
    fits: ({ status }) => status === "SUCCEEDED",
    tell: (names) =>
      say(
        `Refund ${names} has been made. When it shows depends on your bank or wallet.`,
        `退款 ${names} 已退回，到账时间以您的银行或钱包为准。`,
      ),
  },
  {
    // An older failure has been overtaken by what was tried since.
    fits: (it, newest, isCurrent) => it === newest && isCurrent,
    tone: "warn",
    tell: (names) => say(`Refund ${names} did not go through.`, `退款 ${names} 没有成功。`),
    todo: say(
      "If the refund is still owed, make a new one, with a new refund number.",
      "如果仍需退款，请用新的退款单号重新发起。",
    ),
  },
  {
    fits: (it, newest) => it === newest,
    tone: "warn",
    tell: (names) =>
      say(`We cannot confirm the state of refund ${names} right now.`, `我们暂时无法确认退款 ${names} 的状态。`),
    todo: say(
      "Make no new refund until this page is up to date: a later one may be missing here.",
      "本页数据恢复最新之前不要重新退款：可能有更新的退款尚未显示。",
    ),
  },
];

const named = (it) => (amountToTell(it) ? `${refundName(it)} (${amountToTell(it)})` : refundName(it));

/** Newest first. Two attempts that a channel takes for one charge list the same refunds. */
export function refundsOf({ attempts, refunds = [] }) {
  const all = [...attempts.flatMap((it) => it.refunds ?? []), ...refunds];
  return [...new Map(all.map((it) => [it.attempt, it])).values()].sort(
    (one, other) => Date.parse(other.created_at) - Date.parse(one.created_at),
  );
}

export function refundAdvice(refunds, channels, isCurrent) {
  const situationOf = (it) => SITUATIONS.find(({ fits }) => fits(it, refunds[0], isCurrent));
  return SITUATIONS.flatMap((situation) => {
    const some = refunds.filter((it) => situationOf(it) === situation);
    if (some.length === 0) return [];
    const waiting = some.find((it) => isOpen(it) && !inConflict(it) && !isStuck(it));
    return {
      tone: situation.tone,
      tell: [situation.tell(some.map(named).join(say(", ", "、")))],
      todo: [situation.todo, ...(waiting ? whatHappensNext(waiting, channels) : [])],
    };
  });
}
