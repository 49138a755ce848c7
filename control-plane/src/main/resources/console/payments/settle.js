// Sends a resolution or a cancellation, and words what came of it.

import { get, post } from "../api.js";
import { say } from "../language.js";
import { inConflict, isOpen, kindName, stateName } from "./attempt.js";

// The daemon waits for the provider twice: to close, and to ask once more.
const CANCEL_TIMEOUT_MS = 60_000;

const pathOf = (it) => `payments/${encodeURIComponent(it.attempt)}`;

function stateText(it) {
  const state = stateName(it.status);
  const text = say(`The ${kindName(it).toLowerCase()} is now ${state}.`, `这笔${kindName(it)}现在的状态是“${state}”。`);
  return inConflict(it) ? text + say(" It has an open conflict.", "它有未处理的冲突。") : text;
}

const done = (after) => ({ after, tone: "info", text: stateText(after) });

/** With the revision that was on show, the daemon refuses if anything has happened since. */
export async function sendResolution(it, { status, reason }) {
  try {
    return done(await post(`${pathOf(it)}/resolve`, { status, reason, rev: it.rev }));
  } catch (failure) {
    if (failure.status === 409 && (await get(pathOf(it)).catch(() => it)).rev !== it.rev) {
      failure.message = say(
        "it has changed since you opened this. Go back and read it again",
        "打开此窗口后它已发生变化，请返回重新查看",
      );
    }
    throw failure;
  }
}

function notCancelled(after, why) {
  if (after.status === "SUCCEEDED" || inConflict(after)) {
    return {
      after,
      tone: "warn",
      text: say("Not cancelled: the customer had paid. ", "未能取消：客户已经付款。") + stateText(after),
    };
  }
  if (!isOpen(after)) return done(after);
  const state = stateName(after.status);
  return {
    after,
    tone: "warn",
    detail: why,
    text: say(
      `Not cancelled: the channel has not confirmed a close. The payment is still ${state}, so offer no other way to pay.`,
      `未能取消：渠道没有确认关单。这笔支付仍为“${state}”，不要让客户换其他方式支付。`,
    ),
  };
}

/** A close that did not happen is a result too, such as that the customer had paid. */
export async function sendCancellation(it, { reason }) {
  try {
    return done(await post(`${pathOf(it)}/cancel`, { reason }, CANCEL_TIMEOUT_MS));
  } catch (failure) {
    if (failure.status !== 409) throw failure;
    return notCancelled(await get(pathOf(it)), failure.message);
  }
}
