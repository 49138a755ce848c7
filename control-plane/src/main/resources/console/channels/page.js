// The page for on-call: what is wrong, who serves each route, and the means to move traffic.

import { get } from "../api.js";
import { html } from "../dom.js";
import { Feed } from "../feed.js";
import { say } from "../language.js";
import { panel, staleNote } from "../parts.js";
import { channelCards } from "./cards.js";
import { eventList } from "./events.js";
import { nodeTable } from "./nodes.js";
import { openOverride } from "./override.js";
import { routeTable } from "./routes.js";
import { summary } from "./summary.js";
import { loadTrends } from "./trends.js";

const card = (id, title, feed, content) =>
  html("section", { id, class: "card", "aria-label": title }, panel(title, feed, content));

function open({ status }) {
  const trends = new Feed(2000, loadTrends);
  const events = new Feed(2000, () => get("events?limit=100"));
  const onclick = ({ target }) => {
    const { action, channel } = target.dataset;
    if (action) openOverride(action, status.data.channels.find(({ name }) => name === channel));
  };
  const content = () => [
    html("div", { id: "summary", role: "status" }, status.data && summary(status.data)),
    html("p", { id: "outcome", role: "status", tabindex: -1 }),
    card("routes", "Routes", status, routeTable),
    html("section", { id: "channels", "aria-label": "Channels", onclick },
      status.data && [!status.isStale && staleNote(trends), channelCards(status.data, trends.data ?? [])]),
    html("div", { class: "columns" },
      card("events", "Switches and overrides", events, eventList),
      card("nodes", "Gateways and daemons", status, nodeTable)),
  ];
  return { feeds: [trends, events], content };
}

export const channels = { label: say("Channels", "渠道"), paths: [""], open };
