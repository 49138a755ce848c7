// Who serves each route, and what is wrong on it.

import { html } from "../dom.js";
import { percent } from "../format.js";
import { badge, empty, table } from "../parts.js";

/** A standby serves with no share. */
export const isStandby = (name, routes) =>
  routes.some((route) => route.serving.includes(name)) && !routes.some((route) => route.shares[name] > 0);

export function sharesText(names, shares) {
  return names.map((name) => `${name} ${shares[name] > 0 ? percent(shares[name]) : "standby"}`).join(", ");
}

function row({ name, serving, last_resort, shares, failing, suspended }) {
  const used = [...serving, ...last_resort];
  return [
    html("strong", {}, name),
    html("span", { class: "row" },
      used.length > 0 ? html("span", {}, sharesText(used, shares)) : badge("no channel", "bad"),
      last_resort.length > 0 && badge("last resort", "warn"),
      failing && badge("payments failing", "bad"),
      suspended.map((channel) => badge(`${channel} suspended`, "warn"))),
  ];
}

export function routeTable({ routes }) {
  return routes.length > 0 ? table(["Route", "Served by"], routes.map(row)) : empty("No route chooses a channel.");
}
