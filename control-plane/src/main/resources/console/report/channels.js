// Each channel's figures, for the whole period and for each day.

import { address } from "../address.js";
import { html } from "../dom.js";
import { money, number, percent } from "../format.js";
import { say } from "../language.js";
import { link, muted, numberColumn, sheet } from "../parts.js";

const nameOf = (channel) => channel.name || say("No channel", "无渠道");

/** One for each currency that has some; else a zero, or nothing where the figure is not known. */
function amounts(figures, name) {
  const known = [figures, ...(figures.other_currencies ?? [])].filter((one) => name in one);
  const some = known.filter((one) => one[name] !== 0);
  return (some.length > 0 ? some : known.slice(0, 1)).map((one) => money(one[name], one.currency));
}

const lines = (texts) => (texts.length > 0 ? texts.map((text) => html("div", {}, text)) : muted("–"));
const counted = (heading, name) => numberColumn(heading, (row) => (row[name] === 0 ? muted("0") : number(row[name])));
const summed = (heading, name) => numberColumn(heading, (row) => lines(amounts(row, name)));

function feeDays({ days, fee_days: covered }) {
  if (!days || covered === 0 || covered === days.length) return undefined;
  return muted(say(`${covered} of ${days.length} days`, `${days.length} 天中的 ${covered} 天`));
}

const FIGURES = [
  counted(say("Attempts", "支付笔数"), "attempts"),
  counted(say("Succeeded", "成功"), "succeeded"),
  counted(say("Declined", "失败"), "declined"),
  counted(say("Cancelled", "已取消"), "cancelled"),
  counted(say("Released", "已释放"), "released"),
  counted(say("Still open", "未决"), "open"),
  counted(say("Conflicts", "冲突"), "conflicts"),
  numberColumn(say("Approval", "成功率"), (row) => lines("approval_rate" in row ? [percent(row.approval_rate)] : [])),
  summed(say("Paid", "支付金额"), "paid_total"),
  counted(say("Refunds", "退款笔数"), "refunds"),
  summed(say("Refunded", "退款金额"), "refunded_total"),
  numberColumn(say("Fees", "手续费"), (row) => [lines(amounts(row, "fee_total")), feeDays(row)]),
];

function table(heading, label, rows, keyOf) {
  return html("div", { class: "figures" }, sheet([{ heading, cell: label }, ...FIGURES], rows, keyOf));
}

/** Where the row has no channel, no filter finds its refunds. */
const payments = ({ name }, from, to, text) =>
  name ? link(address("payments", { channel: name, from, to }), text) : text;

function notes(channel, zone) {
  const some = (name, english, chinese) =>
    channel[name] > 0 && say(`${english}: ${number(channel[name])}.`, `${chinese}：${number(channel[name])} 笔。`);
  const isCharged = [channel, ...(channel.other_currencies ?? [])].some((one) => one.conflict_total !== 0);
  const charged = amounts(channel, "conflict_total");
  const texts = [
    isCharged &&
      say(
        `Charged in open conflicts, and not in Paid: ${charged.join(" and ")}.`,
        `未处理的冲突中已扣款、未计入支付金额：${charged.join("、")}。`,
      ),
    some("unguarded", "Paid without passing the gateway", "未经网关而支付成功"),
    some("paid_without_amount", "Paid with no known amount, so not in Paid", "支付成功但金额未知，未计入支付金额"),
    some(
      "refunds_without_amount",
      "Refunds of no known amount, so not in Refunded",
      "退款成功但金额未知，未计入退款金额",
    ),
    some("open_refunds", "Refunds still open", "尚未完成的退款"),
    channel.fee_days > 0 &&
      (channel.statement_zone ?? zone) !== zone &&
      say(`Its fees are by days in ${channel.statement_zone}.`, `手续费按 ${channel.statement_zone} 时区分日。`),
  ].filter(Boolean);
  return (
    texts.length > 0 && html("li", {}, html("strong", {}, nameOf(channel)), say(": ", "："), texts.join(say(" ", "")))
  );
}

function byDay(channel) {
  return html(
    "details",
    { "data-key": `days ${channel.name}` },
    html("summary", {}, say(`${nameOf(channel)}, by day`, `${nameOf(channel)} 每日明细`)),
    table(
      say("Day", "日期"),
      ({ date }) => payments(channel, date, date, date),
      channel.days,
      ({ date }) => date,
    ),
  );
}

export function channelTables({ channels, without_channel: withoutChannel, from, to, zone }) {
  const all = withoutChannel ? [...channels, withoutChannel] : channels;
  return [
    table(
      say("Channel", "渠道"),
      (channel) => payments(channel, from, to, nameOf(channel)),
      all,
      ({ name }) => name,
    ),
    html(
      "ul",
      { class: "notes" },
      all.map((channel) => notes(channel, zone)),
    ),
    from !== to && all.map(byDay),
  ];
}
