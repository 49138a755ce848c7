// One card for each channel: its state and why, probes, recovery, overrides and plots.

import { html } from "../dom.js";
import { latency, percent, span, time } from "../format.js";
import { say } from "../language.js";
import { badge, muted } from "../parts.js";
import { someGatewayFollows } from "./gateways.js";
import { VERBS } from "./override.js";
import { decliningOn, layerName, listed, probeError, reasonOf, stateBadge, toneOf } from "./phrases.js";
import { ceiling, plot } from "./plot.js";
import { isStandby } from "./routes.js";
import { period, seriesOf } from "./trends.js";

function probes(layers) {
  const chip = ({ type, passing, latency_ms }) =>
    badge(`${layerName(type)} ${passing ? latency(latency_ms) : say("failing", "失败")}`, passing ? "plain" : "bad");
  return html(
    "div",
    { class: "probes" },
    html("p", { class: "row" }, muted(say("Probes", "探测")), layers.map(chip)),
    layers.map((layer) => layer.error && html("p", { class: "muted" }, probeError(layer))),
  );
}

function recovery(stages) {
  const total = (field) => stages.reduce((sum, stage) => sum + stage[field], 0);
  const text = stages.map(({ type, passed, needed }) => `${layerName(type)} ${passed}/${needed}`);
  return html(
    "label",
    { class: "recovery row" },
    muted(say("Recovery", "恢复进度")),
    html("span", {}, listed(text)),
    html("progress", { value: total("passed"), max: total("needed") }),
  );
}

function overrides({ force_off: off, weight_override: weight, configured_weight, last_resort }, nowMs) {
  const until = ({ until_ms }, otherwise) =>
    until_ms
      ? say(
          `until ${time(until_ms)} (${span(until_ms - nowMs)} left)`,
          `到 ${time(until_ms)} 结束（还剩 ${span(until_ms - nowMs)}）`,
        )
      : otherwise;
  return [
    off &&
      say(
        `Forced off by ${off.by} ${until(off, "until restored")}.`,
        `由 ${off.by} 人工摘除，${until(off, "直到手动恢复")}。`,
      ),
    weight &&
      say(
        `${weight.by}: ${weight.reason} (configured: ${configured_weight}), ${until(weight, "until reset")}.`,
        `${weight.by}：${reasonOf(weight)}（配置值：${configured_weight}），${until(weight, "直到手动重置")}。`,
      ),
    last_resort &&
      say(
        "Gets traffic all the same, on routes that have no other channel.",
        "在没有其他渠道的路由上，它仍作为兜底接流量。",
      ),
  ].map((text) => text && html("p", { class: "notice info" }, text));
}

function actions(channel, act) {
  const button = (action) =>
    html(
      "button",
      { "data-key": action, "aria-label": `${VERBS[action]} ${channel.name}`, onclick: () => act(action, channel) },
      VERBS[action],
    );
  return html(
    "div",
    { class: "actions" },
    channel.state !== "FORCED_OFF" && button("degrade"),
    ["FORCED_OFF", "DEGRADED", "RECOVERING", "RAMPING"].includes(channel.state) && button("restore"),
  );
}

function declines({ name }, { routes }) {
  const notice = (route) =>
    route.serving.includes(name)
      ? html(
          "p",
          { class: "notice bad" },
          say(
            `Approves almost nothing on route ${route.name}, while another channel approves.`,
            `在路由 ${route.name} 上几乎没有支付通过，而其他渠道有。`,
          ),
        )
      : html(
          "p",
          { class: "notice warn" },
          say(
            `Was declining almost everything on route ${route.name} when it left rotation.`,
            `停止接流量之前，它几乎拒绝了路由 ${route.name} 的所有支付。`,
          ),
        );
  return routes.filter((route) => route.declining.includes(name)).map(notice);
}

/** Passing probes are no good news while no gateway sends the channel anything. */
const tone = ({ state }, status) => (toneOf(state) === "good" && !someGatewayFollows(status) ? "plain" : toneOf(state));

const cardTone = (channel, status) =>
  status.routes.some((route) => decliningOn(route).includes(channel.name)) ? "bad" : tone(channel, status);

function standing(channel, status, act) {
  const layers = channel.health?.probes ?? [];
  const stages = channel.health?.recovery ?? [];
  const lasted = span(status.now_ms - channel.since_ms);
  return html(
    "div",
    { class: "standing" },
    html(
      "div",
      { class: "row" },
      html("h3", {}, channel.name),
      stateBadge(channel.state, tone(channel, status)),
      channel.since_ms > 0 && muted(say(`for ${lasted}`, `已持续 ${lasted}`)),
      isStandby(channel.name, status.routes) && badge(say("standby", "备用"), "info"),
      !someGatewayFollows(status) && badge(say("no gateway", "无可用网关"), "bad"),
      act && actions(channel, act),
    ),
    html("p", { class: "reason" }, reasonOf(channel)),
    declines(channel, status),
    layers.length > 0 && probes(layers),
    channel.state === "RECOVERING" && stages.length > 0 && recovery(stages),
    overrides(channel, status.now_ms),
  );
}

/** `act(action, channel)` is absent for a token that may only read. */
export function channelCards(status, points, act) {
  const { channels, now_ms } = status;
  const shown = period(points, now_ms);
  const series = channels.map((channel) => seriesOf(points, channel.name));
  // One scale for all channels, so that they can be compared by eye.
  const slowest = ceiling(series.flat().map((point) => point.latency));
  const isReported = status.gateways.some((gateway) => gateway.live);
  return channels.map((channel, index) => {
    const plots = [
      { title: say("Carries", "流量占比"), field: "share", top: 1, write: percent },
      { title: say("Success rate", "成功率"), field: "success", top: 1, write: percent },
      { title: say("Latency", "耗时"), field: "latency", top: slowest, write: latency },
    ];
    return html(
      "article",
      { class: `card channel ${cardTone(channel, status)}`, "data-key": channel.name },
      standing(channel, status, act),
      html(
        "div",
        { class: "plots" },
        plots.map((each) => plot(each, series[index], shown, isReported)),
      ),
    );
  });
}
