// For each incident: when and why, what it cost, and what Switchback saved.

import { address } from "../address.js";
import { reasonOf } from "../channels/phrases.js";
import { html } from "../dom.js";
import { count, day, money, number, span, time } from "../format.js";
import { say } from "../language.js";
import { badge, empty, link, muted } from "../parts.js";

const CAUSES = {
  probes: say("Its probes failed", "探测失败"),
  live_traffic: say("Its payments failed", "真实支付失败"),
  route_failing: say("Every payment failed on a route", "某条路由的支付全部失败"),
  suspended: say("It failed on one route, and was kept off it", "仅在某条路由上失败，已从该路由摘除"),
  operator: say("An operator took it out", "人工摘除"),
  maintenance: say("Maintenance", "计划维护"),
  unrecorded: say("The cause was not recorded", "原因没有记录"),
};

const ENDINGS = {
  removed: say(" Then it was removed from the configuration.", "之后该渠道已从配置中移除。"),
  unrecorded: say(" It may have ended sooner: that was not recorded.", "结束时间没有记录，实际可能更早。"),
};

/** In its two largest units: an outage of 1h 59m was not one of an hour. */
function length(ms) {
  const [unit, next] =
    [
      [86_400_000, 3_600_000],
      [3_600_000, 60_000],
      [60_000, 1000],
    ].find(([size]) => ms >= size) ?? [];
  return ms % unit >= next ? `${span(ms)} ${span(ms % unit)}` : span(ms);
}

/** One for each currency. */
const amounts = (byCurrency, name) =>
  byCurrency.filter((one) => one[name] !== 0).map((one) => money(one[name], one.currency));

function bracketed(byCurrency, name) {
  const all = amounts(byCurrency, name);
  return all.length === 0 ? "" : say(` (${all.join(" and ")})`, `（${all.join("、")}）`);
}

function cost(incident) {
  const { failed, recovered, turned_away: turnedAway, unguarded_failed: unguarded } = incident;
  const worth = (name) => bracketed(incident.amounts, name);
  const refused = bracketed(incident.turned_away_amounts, "total");
  return [
    say(`${count(failed, "payment")} failed${worth("failed")}.`, `${number(failed)} 笔支付失败${worth("failed")}。`),
    recovered > 0 &&
      say(
        `For ${number(recovered)} of them the order was paid later${worth("recovered")}.`,
        `其中 ${number(recovered)} 笔的订单后来支付成功${worth("recovered")}。`,
      ),
    turnedAway > 0 &&
      say(
        `No channel could take ${count(turnedAway, "more payment")}${refused}.`,
        `另有 ${number(turnedAway)} 笔支付因没有可用渠道被拒绝${refused}。`,
      ),
    unguarded > 0 &&
      say(`${count(unguarded, "unguarded request")} failed too.`, `另有 ${number(unguarded)} 个未受保护的请求失败。`),
  ];
}

function savings(incident) {
  const { rerouted, unguarded_rerouted: unguarded, repeats_stopped: repeats } = incident;
  const worth = bracketed(incident.amounts, "rerouted");
  return [
    say(
      `${count(rerouted, "payment")} went to another channel${worth}.`,
      `${number(rerouted)} 笔支付改走其他渠道${worth}。`,
    ),
    unguarded > 0 &&
      say(
        `So did ${count(unguarded, "unguarded request")}.`,
        `另有 ${number(unguarded)} 个未受保护的请求改走其他渠道。`,
      ),
    say(`The guard stopped ${count(repeats, "repeat")}.`, `拦下了 ${number(repeats)} 次重复请求。`),
  ];
}

const answer = (text, sums) =>
  html(
    "p",
    { class: "answer" },
    html("strong", {}, text),
    sums.map((sum) => html("span", {}, sum)),
  );

/** Orders that may yet be lost stand beside those that are, or an outage would seem to have been free. */
function losses({ lost, unknown, amounts: byCurrency }) {
  return [
    answer(say(`${count(lost, "order")} lost`, `流失 ${number(lost)} 个订单`), amounts(byCurrency, "lost")),
    unknown > 0 &&
      answer(
        say(`${count(unknown, "order")} not yet known`, `${number(unknown)} 个订单结果未定`),
        amounts(byCurrency, "unknown"),
      ),
  ];
}

function outcome(tone, title, answers, sentences) {
  return html(
    "div",
    { class: `side ${tone}` },
    html("h4", {}, title),
    answers,
    html(
      "ul",
      {},
      sentences.filter(Boolean).map((text) => html("li", {}, text)),
    ),
  );
}

function when({ from, to, ending, length_ms: ms }) {
  return to
    ? say(`From ${time(from)} for ${length(ms)}.`, `从 ${time(from)} 开始，持续 ${length(ms)}。`) +
        (ENDINGS[ending] ?? "")
    : say(`Since ${time(from)}, ${length(ms)} so far.`, `从 ${time(from)} 开始，已持续 ${length(ms)}。`);
}

function card(incident, report) {
  const { channel, from, to, cause, reason, by, lost, saved } = incident;
  const days = incident.period_only ? report : { from: day(from), to: day(to ?? report.loadedAt) };
  const isHarmless = lost + incident.unknown + incident.turned_away + incident.unguarded_failed === 0;
  return html(
    "li",
    { class: "incident", "data-key": `${channel} ${from}` },
    html(
      "div",
      { class: "row" },
      html("h3", {}, channel),
      !to && badge(say("Not over", "尚未结束"), "bad"),
      html("span", {}, when(incident)),
    ),
    html(
      "p",
      {},
      CAUSES[cause],
      by && say(` (${by})`, `（${by}）`),
      reason && [say(": ", "："), muted(reasonOf({ reason, cause: incident.reason_cause }))],
    ),
    incident.period_only &&
      html(
        "p",
        { class: "notice info" },
        say(
          "It reaches beyond these days, and only they are counted.",
          "该故障超出了所选日期，这里只统计所选日期内的部分。",
        ),
      ),
    html(
      "div",
      { class: "sides" },
      outcome(isHarmless ? "plain" : "bad", say("What it cost", "损失"), losses(incident), cost(incident)),
      outcome(
        saved > 0 ? "good" : "plain",
        say("What Switchback saved", "Switchback 挽回"),
        answer(
          say(`${number(saved)} paid on another channel`, `${number(saved)} 笔在其他渠道支付成功`),
          amounts(incident.amounts, "saved"),
        ),
        savings(incident),
      ),
    ),
    html(
      "p",
      {},
      link(
        address("payments", { channel, from: days.from, to: days.to }),
        days.from === days.to
          ? say(`Payments on ${channel} that day`, `查看 ${channel} 当天的支付`)
          : say(`Payments on ${channel} in those days`, `查看 ${channel} 这几天的支付`),
      ),
    ),
  );
}

export function incidentList(report) {
  if (report.incidents.length === 0)
    return empty(say("No incident was recorded in these days.", "所选日期内没有故障记录。"));
  return html(
    "ol",
    {},
    report.incidents.map((incident) => card(incident, report)),
  );
}
