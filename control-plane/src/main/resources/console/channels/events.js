// The timeline of switches and overrides, newest first.

import { html } from "../dom.js";
import { time } from "../format.js";
import { say } from "../language.js";
import { badge, empty, muted, scrollingList } from "../parts.js";
import { listed, reasonOf, stateBadge } from "./phrases.js";

export const MOST_EVENTS = 100;

const names = (channels) => listed(channels) || say("none", "无");

function emptied({ emptied_routes, last_resort_routes }) {
  return emptied_routes.map((route) =>
    last_resort_routes.includes(route)
      ? badge(say(`${route} on its last resort`, `${route} 启用兜底渠道`), "warn")
      : badge(say(`${route} has no channel`, `${route} 无可用渠道`), "bad"),
  );
}

function entry(event) {
  const key = `${event.at_ms} ${event.channel} ${event.state}`;
  return html(
    "li",
    { class: "entry", "data-key": key },
    html("time", {}, time(event.at_ms)),
    html(
      "div",
      {},
      html(
        "p",
        { class: "row" },
        html("strong", {}, event.channel),
        stateBadge(event.state),
        event.from &&
          html("span", {}, say("traffic: ", "流量："), `${names(event.from_channels)} → ${names(event.to_channels)}`),
        emptied(event),
        event.by && muted(say(`by ${event.by}`, `由 ${event.by} 发起`)),
      ),
      html("p", { class: "muted" }, reasonOf(event)),
    ),
  );
}

export function eventList({ events }) {
  return [
    events.length > 0 ? scrollingList(events.map(entry)) : empty(say("Nothing has happened yet.", "暂无记录。")),
    events.length === MOST_EVENTS &&
      empty(say(`These are the newest ${MOST_EVENTS}.`, `仅显示最近 ${MOST_EVENTS} 条。`)),
  ];
}
