// The line at the top: whether anything is wrong.

import { html } from "../dom.js";
import { count, percent, span } from "../format.js";

// The alerts JournalLagging and RedisNearlyFull have the same thresholds.
const LAGGING_MS = 10_000;
const NEARLY_FULL = 0.8;

export function headline({ channels, routes }) {
  const out = channels.filter((channel) => !(channel.alive && channel.serving));
  const ramping = channels.filter((channel) => channel.state === "RAMPING");
  const names = (some) => some.map(({ name }) => name).join(", ");
  if (out.length === channels.length) return { tone: "bad", text: "No channel is in rotation" };
  const failing = routes.filter((route) => route.failing);
  if (failing.length > 0) return { tone: "bad", text: `Payments are failing on ${names(failing)}` };
  const emptied = routes.filter((route) => route.serving.length === 0);
  if (emptied.length > 0) return { tone: "bad", text: `No channel in rotation for ${names(emptied)}` };
  if (out.length > 0) {
    const text = `${out.length} of ${count(channels.length, "channel")} out of rotation: ${names(out)}`;
    return { tone: "warn", text };
  }
  if (ramping.length > 0) return { tone: "warn", text: `Ramping up: ${names(ramping)}` };
  return { tone: "good", text: "Every channel is in rotation" };
}

function storeWarnings({ daemons, journal, redis }) {
  const failing = daemons.filter((daemon) => daemon.live && daemon.journal_problem);
  const fullness = redis.max_bytes ? redis.used_bytes / redis.max_bytes : 0;
  return [
    ...failing.map((daemon) => `The journal fails on ${daemon.name}: ${daemon.journal_problem}`),
    journal.lag_ms > (failing.length > 0 ? 0 : LAGGING_MS)
      && `The journal is ${span(journal.lag_ms)} behind, with ${count(journal.backlog, "change")} waiting in Redis.`,
    journal.is_refilling && "Redis is being refilled from the journal. Until then, payments need a daemon.",
    fullness > NEARLY_FULL && `Redis is ${percent(fullness)} full. A full Redis refuses guarded payments.`,
  ];
}

export function summary(status) {
  const { tone, text } = headline(status);
  const warnings = [
    !status.leader && "No daemon leads, so the probes' verdicts are stale. Gateways route by the last table.",
    !status.gateways.some((gateway) => gateway.live) && "No gateway reports, so traffic figures are missing.",
    ...status.routes.flatMap(({ name, suspended }) =>
      suspended.map((channel) => `${channel} is suspended on route ${name}: it fails there and works elsewhere.`)),
    ...status.suspended_backends.map((backend) => `The backend ${backend} is suspended: it fails while others work.`),
    ...storeWarnings(status),
  ];
  return [
    html("h2", { class: `headline ${tone}` }, text),
    warnings.map((warning) => warning && html("p", { class: "notice warn" }, warning)),
  ];
}
