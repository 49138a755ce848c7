// One card for each channel: its state and why, probes, recovery, overrides and plots.

import { html } from "../dom.js";
import { latency, percent, span, time } from "../format.js";
import { badge, muted, stateBadge, toneOf } from "../parts.js";
import { ceiling, plot } from "./plot.js";
import { isStandby } from "./routes.js";
import { period, seriesOf } from "./trends.js";

const layerName = (type) => (type === "trade" ? "Trade" : type.toUpperCase());

function probes(layers) {
  const chip = ({ type, passing, latency_ms }) =>
    badge(`${layerName(type)} ${passing ? latency(latency_ms) : "failing"}`, passing ? "plain" : "bad");
  const error = (layer) =>
    layer.error && html("p", { class: "muted" }, `${layerName(layer.type)} probe: ${layer.error}`);
  return html("div", { class: "probes" },
    html("p", { class: "row" }, muted("Probes"), layers.map(chip)),
    layers.map(error));
}

function recovery(stages) {
  const total = (field) => stages.reduce((sum, stage) => sum + stage[field], 0);
  const text = stages.map(({ type, passed, needed }) => `${layerName(type)} ${passed}/${needed}`);
  return html("label", { class: "recovery row" },
    muted("Recovery"),
    html("span", {}, text.join(", ")),
    html("progress", { value: total("passed"), max: total("needed") }));
}

function overrides({ force_off: off, weight_override: weight, configured_weight, last_resort }, nowMs) {
  const until = ({ until_ms }, otherwise) =>
    `until ${until_ms ? `${time(until_ms)} (${span(until_ms - nowMs)} left)` : otherwise}`;
  return [
    off && `Forced off by ${off.by} ${until(off, "restored")}.`,
    weight && `${weight.by}: ${weight.reason} (configured: ${configured_weight}), ${until(weight, "reset")}.`,
    last_resort && "Gets traffic all the same, on routes that have no other channel.",
  ].map((text) => text && html("p", { class: "notice info" }, text));
}

function actions({ name, state }) {
  const button = (action, label) =>
    html("button", { "data-action": action, "data-channel": name, "aria-label": `${label} ${name}` }, label);
  return html("div", { class: "actions" },
    state !== "FORCED_OFF" && button("degrade", "Degrade"),
    ["FORCED_OFF", "DEGRADED", "RECOVERING", "RAMPING"].includes(state) && button("restore", "Restore"));
}

function standing(channel, routes, nowMs) {
  const layers = channel.health?.probes ?? [];
  const stages = channel.health?.recovery ?? [];
  return html("div", { class: "standing" },
    html("div", { class: "row" },
      html("h3", {}, channel.name),
      stateBadge(channel.state),
      isStandby(channel.name, routes) && badge("standby", "info"),
      channel.since_ms > 0 && muted(`for ${span(nowMs - channel.since_ms)}`),
      actions(channel)),
    html("p", { class: "reason" }, channel.reason),
    layers.length > 0 && probes(layers),
    channel.state === "RECOVERING" && stages.length > 0 && recovery(stages),
    overrides(channel, nowMs));
}

export function channelCards({ channels, routes, now_ms }, points) {
  const shown = period(points, now_ms);
  const series = channels.map((channel) => seriesOf(points, channel.name));
  // One scale for all channels, so that they can be compared by eye.
  const slowest = ceiling(series.flat().map((point) => point.latency));
  return channels.map((channel, index) => {
    const plots = [
      { title: "Carries", field: "share", top: 1, write: percent },
      { title: "Success rate", field: "success", top: 1, write: percent },
      { title: "Latency", field: "latency", top: slowest, write: latency },
    ];
    return html("article", { class: `card channel ${toneOf(channel.state)}`, "data-key": channel.name },
      standing(channel, routes, now_ms),
      html("div", { class: "plots" }, plots.map((each) => plot(each, series[index], shown))));
  });
}
