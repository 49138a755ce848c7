// States and reasons in the reader's language. A probe's error and an operator's words stay as they are.

import { span, words } from "../format.js";
import { say } from "../language.js";
import { badge } from "../parts.js";

const STATES = {
  ACTIVE: ["正常", "good"],
  DEGRADED: ["已降级", "bad"],
  FORCED_OFF: ["人工摘除", "bad"],
  RECOVERING: ["恢复中", "warn"],
  RAMPING: ["放量中", "warn"],
  MAINTENANCE: ["维护中", "info"],
  UNKNOWN: ["未知", "plain"],
};

export const stateName = (state) => say(words(state), STATES[state]?.[0] ?? state);

export const toneOf = (state) => STATES[state]?.[1] ?? "plain";

export const stateBadge = (state, tone = toneOf(state)) => badge(stateName(state), tone);

export const listed = (names) => names.join(say(", ", "、"));

export const inRotation = (channel) => channel.alive && channel.serving;

/** One that is out of rotation does no harm. */
export const decliningOn = (route) => route.declining.filter((name) => route.serving.includes(name));

export const layerName = (type) => (type === "trade" ? say("Trade", "交易") : type.toUpperCase());

export const probeName = (type) =>
  say(`${layerName(type)} probe`, type === "trade" ? "交易探测" : `${layerName(type)} 探测`);

export const failingProbes = (channel) => (channel.health?.probes ?? []).filter((layer) => !layer.passing);

export const probeError = ({ type, error }) => say(`${probeName(type)}: ${error}`, `${probeName(type)}：${error}`);

const FINDINGS = {
  credentials: "我方凭证或时钟有误",
  rate_limited: "被渠道限流",
  rejected: "渠道拒绝了探测请求",
  inconclusive: "没有结论",
};

const CHINESE = {
  probe_failing: ({ probe }) => `${probeName(probe)}失败`,
  ejected: () => "真实请求失败或超时，已被网关摘除",
  recovery_timed_out: ({ probe }) => `${probeName(probe)}未在限时内通过，恢复失败`,
  forced_off: () => "",
  maintenance: () => "处于维护窗口",
  ramping: ({ percent }) => `已恢复，放量至权重的 ${percent}%`,
  probes_pass: () => "探测正常",
  some_probes_failed: () => "部分探测失败",
  probe_inconclusive: ({ probe, finding }) => `${probeName(probe)}：${FINDINGS[finding] ?? finding}`,
  waiting_for_probes: () => "等待探测结果",
  no_probes: () => "未配置探测",
  no_verdict: () => "尚无探测结论",
  stale_verdict: () => "守护进程没有给出最新结论",
  restored: () => "已解除人工摘除",
  restored_now: ({ by }) => (by ? `已由 ${by} 直接恢复` : "已跳过恢复检查，直接恢复"),
  weight_set: ({ weight }) => `权重设为 ${weight}`,
  weight_reset: () => "权重已重置",
  override_expired: () => "人工摘除已到期",
  weight_expired: () => "临时权重已到期",
  ejection_expired: () => "网关摘除已到期",
  maintenance_ended: () => "维护窗口已结束",
};

function inChinese(cause) {
  return [
    [CHINESE[cause.kind](cause), cause.detail].filter(Boolean).join("："),
    cause.wait_ms && `至少摘除 ${span(cause.wait_ms)}`,
    cause.still && `仍未接流量：${inChinese(cause.still)}`,
  ]
    .filter(Boolean)
    .join("；");
}

/** Of a channel, an event or an override. What an earlier release stored has no cause, and stays English. */
export function reasonOf({ state, reason, cause }) {
  if (!cause) return reason;
  const isPast = state === "RECOVERING" && ["probe_failing", "ejected", "recovery_timed_out"].includes(cause.kind);
  return say(reason, `${isPast ? "此前的故障：" : ""}${inChinese(cause)}`);
}

/** Of a channel that is out of rotation. */
export const whyOut = (channel) => (channel.alive ? say("its weight is 0", "权重为 0") : reasonOf(channel));
