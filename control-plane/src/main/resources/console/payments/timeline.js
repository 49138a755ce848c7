// What has happened to an attempt, in sentences.

import { html } from "../dom.js";
import { time, words } from "../format.js";
import { say } from "../language.js";
import { amountOf, stateName } from "./attempt.js";

const SOURCES = {
  answer: say("from your service's answer", "依据支付服务的响应"),
  abort: say("since it was never sent", "请求从未发出"),
  lease: say("since no answer was recorded in time", "未在时限内记录到响应"),
  query: say("from a query", "依据主动查询"),
  close: say("from a request to close it", "依据关单结果"),
  callback: say("from the channel's callback", "依据渠道回调"),
  report: say("from your service's report", "依据支付服务的上报"),
  statement: say("from the statement", "依据对账单"),
  operator: say("by hand", "人工处理"),
  recovery: say("restored after Redis lost it", "Redis 丢失后恢复"),
};

const EVENTS = {
  claim: ({ channel }) => (channel ? say(`Started on ${channel}`, `在 ${channel} 发起`) : say("Started", "已发起")),
  pin: ({ channel }) => say(`Moved to ${channel}`, `改走 ${channel}`),
  transition: (_, state) => say(`Became ${state}`, `变为“${state}”`),
  conflict: (_, state) => say(`A conflict opened while ${state}`, `在“${state}”状态下出现冲突`),
  conflict_closed: (_, state) => say(`The conflict was closed, leaving it ${state}`, `冲突已处理，状态为“${state}”`),
  lock_ended: () => say("Its lock on the order ended", "订单锁已到期"),
  noted: () => say("A note was added", "补充了信息"),
  upgrade: () => say("Carried over by an upgrade", "随版本升级迁移"),
};

/** The journal's details are English, with amounts in minor units. Others than these stay as they are. */
const DETAILS = [
  [
    /^(?:paid|refunded) (\d+), expected (\d+)$/,
    (it, ...amounts) => {
      const [moved, expected] = amounts.map((amount) => amountOf(it, amount));
      return say(
        `The channel reports ${moved}; we expected ${expected}`,
        `渠道金额为 ${moved}，我方金额为 ${expected}`,
      );
    },
  ],
  [
    /^(?:paid|refunded) in (\S+), expected (\S+)$/,
    (_, moved, expected) =>
      say(`The channel reports ${moved}; we expected ${expected}`, `渠道币种为 ${moved}，我方币种为 ${expected}`),
  ],
  [/^paid although \w+$/, () => say("The channel says that it was paid", "渠道表示已付款")],
  [/^refunded although \w+$/, () => say("The channel says that it was refunded", "渠道表示已退款")],
  [/^failed although \w+$/, () => say("The channel says that it failed after all", "渠道表示最终失败")],
  [
    /^paid, but never sent to (.*)$/,
    (_, channel) => say(`Paid, but never sent to ${channel}`, `已付款，但从未发往 ${channel}`),
  ],
  [/^paid, and never guarded$/, () => say("Paid without passing the guard", "已付款，但未经过防重保护")],
  [/^the backend answered (.*)$/, (_, answer) => say(`Your service answered ${answer}`, `支付服务返回 ${answer}`)],
  [/^not sent to (.*)$/, (_, channel) => say(`Not sent to ${channel}`, `未发往 ${channel}`)],
  [/^NOT_FOUND after the grace$/, () => say("Not found, after it could no longer arrive", "宽限期过后仍查无此单")],
  [/^on the statement of (.*)$/, (_, day) => say(`On the statement of ${day}`, `见 ${day} 的对账单`)],
  [/^(?:never sent|given back after a loss)$/, () => undefined],
];

function detailText(it, { detail, source, event }) {
  const [, why] = (event === "noted" && /^asked to cancel: (.*)$/s.exec(detail)) || [];
  if (why) return say(`Asked to cancel. Reason: ${why}`, `请求取消。原因：${why}`);
  if (source === "operator") return say(`Reason: ${detail}`, `原因：${detail}`);
  const [pattern, text] = DETAILS.find(([known]) => known.test(detail)) ?? [];
  return pattern ? text(it, ...pattern.exec(detail).slice(1)) : detail;
}

function entry(it, step) {
  const { at, event, source, status, detail, actor, reference } = step;
  const cause = [SOURCES[source], actor].filter(Boolean).join(" · ");
  const notes = [detail && detailText(it, step), reference && `${say("Transaction", "渠道流水号")} ${reference}`];
  return html(
    "li",
    {},
    html("time", {}, time(at)),
    html(
      "p",
      {},
      html("strong", {}, EVENTS[event]?.(step, stateName(status)) ?? words(event)),
      cause && say(", ", "，"),
      cause,
    ),
    notes.map((note) => note && html("p", { class: "muted" }, note)),
  );
}

export const timeline = (it) =>
  html(
    "ol",
    { class: "timeline", "aria-label": say("Timeline", "时间线") },
    it.timeline.map((step) => entry(it, step)),
  );
