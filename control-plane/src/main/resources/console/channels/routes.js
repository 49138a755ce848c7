// Who serves each route, who does not and why, and what is wrong on it.

import { html } from "../dom.js";
import { percent } from "../format.js";
import { say } from "../language.js";
import { badge, empty, muted, sheet } from "../parts.js";
import { someGatewayFollows } from "./gateways.js";
import { decliningOn, listed, stateBadge, whyOut } from "./phrases.js";

/** A standby serves with no share. */
export const isStandby = (name, routes) =>
  routes.some((route) => route.serving.includes(name)) && !routes.some((route) => route.shares[name] > 0);

export function sharesText(names, shares) {
  return listed(names.map((name) => `${name} ${shares[name] > 0 ? percent(shares[name]) : say("standby", "备用")}`));
}

function servedBy(route, status) {
  const { mode, serving, last_resort, shares, failing, suspended } = route;
  const used = [...serving, ...last_resort];
  return html(
    "span",
    { class: "row" },
    used.length > 0 ? html("span", {}, sharesText(used, shares)) : badge(say("no channel", "无可用渠道"), "bad"),
    !someGatewayFollows(status) && badge(say("no gateway", "无可用网关"), "bad"),
    mode === "observe" && badge(say("only observed", "仅观察"), "info"),
    last_resort.length > 0 && badge(say("last resort", "兜底"), "warn"),
    failing && badge(say("payments failing", "支付持续失败"), "bad"),
    decliningOn(route).map((channel) => badge(say(`${channel} declining`, `${channel} 持续拒绝`), "bad")),
    suspended.map((channel) => badge(say(`${channel} suspended`, `${channel} 已暂停`), "warn")),
  );
}

const outOf = (route, { channels }) =>
  channels.filter(({ name }) => route.channels.includes(name) && !route.serving.includes(name));

const absence = (channel) =>
  html("p", {}, channel.name, " ", !channel.alive && [stateBadge(channel.state), " "], muted(whyOut(channel)));

export function routeTable(status) {
  const { routes } = status;
  if (routes.length === 0) return empty(say("No route chooses a channel.", "没有需要选择渠道的路由。"));
  return sheet(
    [
      { heading: say("Route", "路由"), cell: ({ name }) => html("strong", {}, name) },
      { heading: say("Served by", "承接渠道"), cell: (route) => servedBy(route, status) },
      routes.some((route) => outOf(route, status).length > 0) && {
        heading: say("Out", "不可用"),
        cell: (route) => outOf(route, status).map(absence),
      },
    ].filter(Boolean),
    routes,
    ({ name }) => name,
  );
}
