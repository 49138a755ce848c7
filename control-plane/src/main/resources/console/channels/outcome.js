// What came of the last degrade or restore, for as long as it is true.

import { html } from "../dom.js";
import { say } from "../language.js";
import { someGatewayFollows } from "./gateways.js";
import { failingProbes, inRotation, listed, stateName, whyOut } from "./phrases.js";

function standing(action, channel) {
  const { name } = channel;
  const state = stateName(channel.state);
  if (action === "degrade") {
    return [
      "info",
      say(
        `Degraded ${name}: it is ${state} and gets no traffic.`,
        `已摘除 ${name}：当前状态为“${state}”，不再接流量。`,
      ),
    ];
  }
  if (!inRotation(channel)) {
    return [
      "warn",
      say(
        `${name} is still out of rotation: it is ${state} (${whyOut(channel)}).`,
        `${name} 仍不可用：当前状态为“${state}”（${whyOut(channel)}）。`,
      ),
    ];
  }
  return failingProbes(channel).length > 0
    ? [
        "warn",
        say(
          `${name} is ${state} and in rotation, though a probe of it fails.`,
          `${name} 已接流量，状态为“${state}”，但探测仍在失败。`,
        ),
      ]
    : [
        "good",
        say(`Restored ${name}: it is ${state} and in rotation.`, `已恢复 ${name}：当前状态为“${state}”，已接流量。`),
      ];
}

function delivery({ applied, silent, late, took_ms }, status) {
  if (!someGatewayFollows(status))
    return ["warn", say("No gateway is known to route by it.", "无法确认有网关按此转发。")];
  const missing = status.gateways
    .filter(({ name, live, stuck }) => [...silent, ...late].includes(name) && (!live || stuck))
    .map(({ name }) => name);
  if (missing.length > 0)
    return ["warn", say(`Not confirmed by ${listed(missing)}.`, `网关 ${listed(missing)} 尚未确认。`)];
  const tally = `${applied.length}/${applied.length}`;
  return (
    applied.length > 0 &&
    silent.length + late.length === 0 && [
      "good",
      say(`It was applied on ${tally} gateways in ${took_ms} ms.`, `${tally} 个网关已在 ${took_ms} ms 内生效。`),
    ]
  );
}

function losses(name, { routes }) {
  const emptied = listed(
    routes.filter((route) => route.channels.includes(name) && route.serving.length === 0).map((route) => route.name),
  );
  return emptied && ["bad", say(`Routes with no channel in rotation: ${emptied}.`, `没有可用渠道的路由：${emptied}。`)];
}

export class Outcome {
  #status;
  #last;

  constructor(status) {
    this.#status = status;
  }

  /** `answer` is the daemon's. The status that is on show is older than it. */
  set(action, name, answer) {
    const { state } = answer.effect.channels.find((channel) => channel.name === name);
    this.#last = { action, name, state, gateways: answer.gateways, at: performance.now() };
    this.#status.expire();
  }

  #sentences() {
    const { data, isStale } = this.#status;
    if (!this.#last || isStale || !this.#status.isNewerThan(this.#last.at)) return [];
    const { action, name, state, gateways, isTold } = this.#last;
    const channel = data.channels.find((one) => one.name === name);
    // A restore is told once however fast the channel moves on, since that is its result.
    if (!channel || (channel.state !== state && (isTold || action === "degrade"))) {
      this.#last = undefined;
      return [];
    }
    Object.assign(this.#last, { state: channel.state, isTold: true });
    return [standing(action, channel), delivery(gateways, data), losses(name, data)].filter(Boolean);
  }

  element() {
    const sentences = this.#sentences();
    const tone = ["bad", "warn", "info", "good"].find((gravest) => sentences.some(([own]) => own === gravest));
    return html(
      "p",
      { id: "outcome", class: tone && `notice ${tone}`, role: "status", tabindex: -1, "data-key": "outcome" },
      sentences.map(([, text]) => text).join(say(" ", "")),
    );
  }
}
