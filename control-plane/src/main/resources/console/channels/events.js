// The timeline of switches and overrides, newest first.

import { html } from "../dom.js";
import { time } from "../format.js";
import { badge, empty, muted, scrollingList, stateBadge } from "../parts.js";

const names = (channels) => channels.join(", ") || "none";

function emptied({ emptied_routes, last_resort_routes }) {
  return emptied_routes.map((route) => last_resort_routes.includes(route)
    ? badge(`${route} on its last resort`, "warn")
    : badge(`${route} has no channel`, "bad"));
}

function entry(event) {
  const key = `${event.at_ms} ${event.channel} ${event.state}`;
  return html("li", { class: "entry", "data-key": key },
    html("time", {}, time(event.at_ms)),
    html("div", {},
      html("p", { class: "row" },
        html("strong", {}, event.channel),
        stateBadge(event.state),
        event.from && html("span", {}, `traffic: ${names(event.from_channels)} → ${names(event.to_channels)}`),
        emptied(event),
        event.by && muted(`by ${event.by}`)),
      html("p", { class: "muted" }, event.reason)));
}

export function eventList({ events }) {
  return events.length > 0 ? scrollingList(events.map(entry)) : empty("Nothing has happened yet.");
}
