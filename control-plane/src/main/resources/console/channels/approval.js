// What each route with `prefer: approval` has learned, and the shares that follow.

import { html } from "../dom.js";
import { count, number, percent } from "../format.js";
import { say } from "../language.js";
import { badge, empty, muted, numberColumn, sheet } from "../parts.js";
import { listed } from "./phrases.js";

const UNTRIED = { samples: 0, behind: [] };
const INVISIBLE = /[\p{C}\p{Zl}\p{Zp}]/gu;

const isUnknown = ({ rate, samples }) => rate === undefined && samples > 0;

function rateText(learned) {
  if (learned.rate !== undefined) return percent(learned.rate);
  return isUnknown(learned) ? say("unknown", "未知") : say("no data", "暂无数据");
}

function shareText(route, name, shares) {
  if (![...route.serving, ...route.last_resort].includes(name)) return say("out", "不可用");
  return shares[name] > 0 ? percent(shares[name]) : say("standby", "备用");
}

/** A client chose the value. It may not hide characters, reorder its neighbours, or pass for a label of ours. */
function segmentName(value) {
  const shown = value.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0).toString(16).toUpperCase()}}`);
  return html("code", {}, '"', html("bdi", {}, shown), '"');
}

function notes(learned, { weight_override: weight }) {
  const ahead = listed(learned.behind);
  return [
    isUnknown(learned) && say("It is not known how most attempts ended.", "多数支付的结果尚不明确。"),
    ahead && say(`Behind ${ahead}.`, `低于 ${ahead}。`),
    weight &&
      say(`The weight set by ${weight.by} overrides the learning.`, `${weight.by} 设置了权重，不按通过率调整。`),
  ]
    .filter(Boolean)
    .join(say(" ", ""));
}

function wholeRoute(route, channels) {
  const learned = ({ name }) => route.approval.channels[name] ?? UNTRIED;
  return sheet(
    [
      { heading: say("Channel", "渠道"), cell: ({ name }) => html("strong", {}, name) },
      numberColumn(say("Approved", "通过率"), (channel) => rateText(learned(channel))),
      numberColumn(say("Samples", "样本数"), (channel) => number(learned(channel).samples)),
      numberColumn(say("Share", "分配占比"), ({ name }) => shareText(route, name, route.shares)),
      { heading: say("Note", "说明"), cell: (channel) => notes(learned(channel), channel) },
    ],
    route.channels.flatMap((name) => channels.filter((channel) => channel.name === name)),
    ({ name }) => name,
  );
}

/** The row of the other values has shares, and no rates of its own. */
function segmentCell(route, name, { channels, shares }) {
  const learned = channels && (channels[name] ?? UNTRIED);
  return html(
    "span",
    { class: "learned" },
    learned && html("span", {}, rateText(learned), learned.samples > 0 && muted(`\u00a0(${number(learned.samples)})`)),
    " ",
    html("strong", {}, `→\u00a0${shareText(route, name, shares)}`),
    learned?.behind.length > 0 && [" ", badge(say("behind", "偏低"), "warn")],
  );
}

function bySegment(route) {
  const { segment_by, segments, shares } = route.approval;
  const fields = segment_by.join("/");
  if (segments.length === 0) {
    return fields && empty(say(`No value of ${fields} is learned apart yet.`, `${fields} 还没有单独统计的取值。`));
  }
  const others = { shares, traffic: Math.max(0, 1 - segments.reduce((sum, { traffic }) => sum + traffic, 0)) };
  const title = say(`By ${fields}: ${count(segments.length, "segment")}`, `按 ${fields} 细分：${segments.length} 组`);
  const columns = [
    {
      heading: say("Segment", "分组"),
      cell: (row) => (row === others ? say("Others", "其他") : segmentName(row.value)),
    },
    { heading: say("Traffic", "流量"), cell: ({ traffic }) => percent(traffic) },
    ...route.channels.map((name) => ({ heading: name, cell: (row) => segmentCell(route, name, row) })),
  ];
  return html(
    "details",
    {},
    html("summary", {}, title),
    html(
      "p",
      { class: "muted" },
      say(
        `Approved (samples) → share. Others have a rare or missing ${fields}, and borrow the rates over all payments.`,
        `通过率（样本数）→ 分配占比。“其他”指 ${fields} 少见或缺失的支付，沿用全部支付的通过率。`,
      ),
    ),
    html(
      "div",
      { class: "segments", role: "group", "aria-label": `${route.name} ${title}`, tabindex: 0 },
      sheet(columns, [...segments, others], ({ value }) => value),
    ),
  );
}

function lesson(route, channels) {
  const isLearned = Object.keys(route.approval.channels).length > 0;
  return html(
    "div",
    { class: "lesson", "data-key": `route ${route.name}` },
    html(
      "div",
      { class: "row" },
      html("h3", {}, route.name),
      isLearned && muted(say("over all its payments", "全部支付")),
    ),
    isLearned
      ? [wholeRoute(route, channels), bySegment(route)]
      : empty(say("Nothing is learned yet, so the shares follow the weights.", "尚无通过率数据，流量按权重分配。")),
  );
}

export const hasApproval = ({ routes }) => routes.some((route) => route.approval);

export const approvalTables = ({ routes, channels }) =>
  routes.filter((route) => route.approval).map((route) => lesson(route, channels));
