// The line at the top: whether anything is wrong.

import { html } from "./dom.js";
import { count } from "./format.js";

export function headline({ channels }) {
  const out = channels.filter((channel) => !(channel.alive && channel.serving));
  const ramping = channels.filter((channel) => channel.state === "RAMPING");
  const names = (some) => some.map((channel) => channel.name).join(", ");
  if (out.length === channels.length) return { tone: "bad", text: "No channel is in rotation" };
  if (out.length > 0) {
    const text = `${out.length} of ${count(channels.length, "channel")} out of rotation: ${names(out)}`;
    return { tone: "warn", text };
  }
  if (ramping.length > 0) return { tone: "warn", text: `Ramping up: ${names(ramping)}` };
  return { tone: "good", text: "Every channel is in rotation" };
}

export function summary(status) {
  const { tone, text } = headline(status);
  const warnings = [
    !status.leader && "No daemon leads, so the probes' verdicts are stale. Gateways route by the last table.",
    !status.gateways.some((gateway) => gateway.live) && "No gateway reports, so traffic figures are missing.",
  ];
  return [
    html("h2", { class: `headline ${tone}` }, text),
    warnings.map((warning) => warning && html("p", { class: "notice warn" }, warning)),
  ];
}
