// The page for on-call: what is wrong, who serves each route, and the means to move traffic.

import { get } from "../api.js";
import { byId, html } from "../dom.js";
import { Feed } from "../feed.js";
import { say } from "../language.js";
import { panel, staleNote } from "../parts.js";
import { approvalTables, hasApproval } from "./approval.js";
import { channelCards } from "./cards.js";
import { eventList, MOST_EVENTS } from "./events.js";
import { nodeTable } from "./nodes.js";
import { Outcome } from "./outcome.js";
import { override } from "./override.js";
import { routeTable } from "./routes.js";
import { summary } from "./summary.js";
import { loadTrends } from "./trends.js";
import { loadWaiting, waitingNotices } from "./waiting.js";

const LABEL = say("Channels", "渠道");

const card = (id, title, feed, content) =>
  html("section", { id, class: "card", "aria-label": title }, panel(title, feed, content));

function open({ status, may, draw }) {
  const trends = new Feed(2000, loadTrends);
  const events = new Feed(2000, () => get(`events?limit=${MOST_EVENTS}`));
  const waiting = new Feed(10_000, loadWaiting);
  const outcome = new Outcome(status);

  async function act(action, channel) {
    const answer = await override(
      action,
      () => status.data.channels.find(({ name }) => name === channel.name) ?? channel,
    );
    if (!answer) return;
    outcome.set(action, channel.name, answer);
    events.expire();
    draw();
    // The button that opened the dialog is about to go.
    byId("outcome")?.focus();
  }

  const content = () => [
    html("div", { id: "summary", role: "status" }, status.data && summary(status)),
    outcome.element(),
    html("div", { id: "waiting" }, !status.isStale && waitingNotices(waiting)),
    card("routes", say("Routes", "路由"), status, routeTable),
    html(
      "section",
      { id: "channels", "aria-label": LABEL },
      status.data && [
        !status.isStale && staleNote(trends),
        channelCards(status.data, trends.data ?? [], may("operate") && act),
      ],
    ),
    status.data &&
      hasApproval(status.data) &&
      card("approval", say("Approval rates", "通过率"), status, approvalTables),
    html(
      "div",
      { class: "columns" },
      card("events", say("Switches and overrides", "切换与人工操作"), events, eventList),
      card("nodes", say("Gateways and daemons", "网关与守护进程"), status, nodeTable),
    ),
  ];
  return { feeds: [trends, events, waiting], content };
}

export const channels = { label: LABEL, paths: [""], open };
