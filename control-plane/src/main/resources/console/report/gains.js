// What `prefer: approval` is estimated to have gained on each route.

import { html } from "../dom.js";
import { number } from "../format.js";
import { say } from "../language.js";
import { muted, numberColumn, sheet } from "../parts.js";

const signed = (value) => `${value < 0 ? "-" : "+"}${number(Math.abs(value))}`;

function gain({ estimated_gain: payments, attempts }) {
  const points = signed(Number(((100 * payments) / attempts).toFixed(1)));
  return [html("div", {}, signed(payments)), muted(say(`${points} points`, `${points} 个百分点`))];
}

const range = ({ estimated_gain: payments, margin }) =>
  [payments - margin, payments + margin].map(signed).join(say(" to ", " 至 "));

const isEstimated = (row) => "estimated_gain" in row;
const estimated = (heading, cell) => numberColumn(heading, (row) => (isEstimated(row) ? cell(row) : muted("–")));

const COLUMNS = [
  { heading: say("Route", "路由"), cell: ({ route }) => html("strong", {}, route) },
  numberColumn(say("Shifted", "调整期间笔数"), ({ attempts }) => number(attempts)),
  numberColumn(say("Succeeded", "成功"), ({ succeeded }) => number(succeeded)),
  estimated(say("Estimated gain", "估算多成功"), gain),
  estimated(say("95% range", "95% 置信区间"), range),
];

const ESTIMATE = say(
  "The gain is an estimate: how many more first attempts succeeded than would have by the configured weights.",
  "这是估算值：与按配置的权重分流相比，首次支付多成功了多少笔。",
);
const UNSHIFTED = say(
  "Approval shifted no guarded payment, so there is no gain to estimate.",
  "没有受保护的支付按成功率调整过分流，无需估算。",
);

const doubts = (row) =>
  [
    !row.configured &&
      say(
        "The id of a route that was removed, or whose match has changed.",
        "这是路由的 ID，该路由已删除或匹配条件已修改。",
      ),
    !isEstimated(row) &&
      say(
        `Too few attempts on the channels that approve less for an estimate: ${number(row.explored)}.`,
        `成功率较低的渠道上只有 ${number(row.explored)} 笔支付，不足以估算。`,
      ),
    isEstimated(row) &&
      Math.abs(row.estimated_gain) <= row.margin &&
      say("The range includes 0, so the difference may be chance.", "区间包含 0，差异可能只是偶然。"),
  ].filter(Boolean);

const note = (route, texts) =>
  texts.length > 0 && html("li", {}, html("strong", {}, route), say(": ", "："), texts.join(say(" ", "")));

export const hasGains = (report) => report.approval_gain.length + report.unshifted_routes.length > 0;

export const gainSection = ({ approval_gain: gains, unshifted_routes: unshifted }) =>
  html(
    "section",
    { id: "report-gains", class: "card", "data-key": "gains" },
    html("h2", {}, say("Estimated gain from routing by approval", "按成功率分流的估算收益")),
    gains.length > 0 && [html("p", {}, muted(ESTIMATE)), sheet(COLUMNS, gains, ({ route }) => route)],
    html(
      "ul",
      { class: "notes" },
      gains.map((row) => note(row.route, doubts(row))),
      unshifted.map((route) => note(route, [UNSHIFTED])),
    ),
  );
