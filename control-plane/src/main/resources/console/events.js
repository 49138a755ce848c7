// The timeline of switches and overrides, newest first.

import { html } from "./dom.js";
import { time } from "./format.js";
import { empty, muted, scrollingList, stateBadge } from "./parts.js";

function entry(event) {
  const key = `${event.at_ms} ${event.channel} ${event.state}`;
  return html("li", { class: "entry", "data-key": key },
    html("time", {}, time(event.at_ms)),
    html("div", {},
      html("p", { class: "row" },
        html("strong", {}, event.channel),
        stateBadge(event.state),
        event.from && html("span", {}, `traffic: ${event.from} → ${event.to}`),
        event.by && muted(`by ${event.by}`)),
      html("p", { class: "muted" }, event.reason)));
}

export function eventList({ events }) {
  return events.length > 0 ? scrollingList(events.map(entry)) : empty("Nothing has happened yet.");
}
