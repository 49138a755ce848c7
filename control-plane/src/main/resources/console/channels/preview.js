// What a degrade or a restore would do, and what it would risk.

import { html } from "../dom.js";
import { say } from "../language.js";
import { empty, muted, table } from "../parts.js";
import { failingProbes, listed, probeError, reasonOf, stateBadge } from "./phrases.js";
import { sharesText } from "./routes.js";

function taking(shares) {
  return (
    sharesText(
      Object.keys(shares).filter((name) => shares[name] > 0),
      shares,
    ) || say("no channel", "无可用渠道")
  );
}

export function effectTables({ channels, routes }, channel) {
  const moves = routes
    .map(({ name, shares, shares_before }) => [name, taking(shares_before), taking(shares)])
    .filter(([, before, after]) => before !== after);
  const own = channels.find(({ name }) => name === channel);
  const verb = own.state === own.state_before ? say("will stay", "仍将是") : say("will be", "将变为");
  return [
    html("p", { class: "row" }, `${channel} ${verb}`, stateBadge(own.state)),
    !own.in_rotation && own.state !== "FORCED_OFF" && html("p", {}, muted(reasonOf(own))),
    moves.length > 0
      ? table([say("Route", "路由"), say("Now", "当前"), say("After", "操作后")], moves)
      : empty(say("No traffic moves.", "流量不会变化。")),
  ];
}

export function lossWarning({ routes, emptied_routes }) {
  const loss = ({ name, last_resort }) =>
    last_resort.length > 0
      ? say(
          `Route ${name} will have only its last resort, ${listed(last_resort)}.`,
          `路由 ${name} 将只剩兜底渠道 ${listed(last_resort)}。`,
        )
      : say(
          `No channel will be left for route ${name}, and its payments will get 503.`,
          `路由 ${name} 将没有任何渠道，其支付会收到 503。`,
        );
  const emptied = routes.filter(({ name, serving }) => emptied_routes.includes(name) && serving.length === 0);
  return [...emptied.map(loss), say("Do it anyway.", "仍要执行。")].join(say(" ", ""));
}

/** For when recovery is to be skipped. Nothing while the probes pass. */
export function probeWarning(channel) {
  const failing = failingProbes(channel);
  return (
    failing.length > 0 &&
    html(
      "div",
      { class: "notice bad" },
      html(
        "strong",
        {},
        say(
          `A probe of ${channel.name} is failing. Payments sent there may fail until it is degraded again.`,
          `${channel.name} 的探测仍在失败。在它再次被降级之前，发往该渠道的支付可能失败。`,
        ),
      ),
      failing.map((layer) => html("p", {}, probeError(layer))),
    )
  );
}
