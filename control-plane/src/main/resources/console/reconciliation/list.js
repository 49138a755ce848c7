// Each day's run, with those that need somebody first.

import { address, go, query } from "../address.js";
import { get } from "../api.js";
import { html } from "../dom.js";
import { Feed } from "../feed.js";
import { money } from "../format.js";
import { say } from "../language.js";
import { ANY, empty, field, filters, link, numberColumn, select, sheet, staleNote } from "../parts.js";
import { runButtons } from "./actions.js";
import { offsetOf, PAGE_SIZE, pager } from "./pager.js";
import { translated } from "./phrases.js";
import { currenciesOf } from "./totals.js";
import { STATUSES, verdict } from "./verdict.js";

const RESULTS = { "": say("Any", "全部"), open: say("Open differences", "差异未处理"), ...STATUSES };

const sums = (heading, name) =>
  numberColumn(heading, ({ statement }) =>
    currenciesOf(statement)
      .filter((one) => name in one)
      .map((one) => html("div", {}, money(one[name], one.currency))),
  );

const COLUMNS = [
  {
    heading: say("Run", "对账"),
    cell: ({ channel, date }) =>
      link(address("run", { channel, date }), html("span", { class: "day" }, date), " ", channel),
  },
  {
    heading: say("Result", "结果"),
    cell: (run) => [verdict(run), run.detail && html("p", { class: "muted" }, translated(run.detail))],
  },
  sums(say("Paid", "支付"), "paid_total"),
  sums(say("Refunded", "退款"), "refunded_total"),
  sums(say("Fees", "手续费"), "fee_total"),
];

function form({ channel = "", result = "", from, to }, channels) {
  return filters(
    "reconciliation",
    field(
      say("Channel", "渠道"),
      select({ name: "channel" }, [ANY, ...channels.map(({ name }) => [name, name])], channel),
    ),
    field(say("Result", "结果"), select({ name: "result" }, Object.entries(RESULTS), result)),
    field(say("From", "开始日期"), html("input", { type: "date", name: "from", value: from })),
    field(say("To", "结束日期"), html("input", { type: "date", name: "to", value: to })),
    html("button", {}, say("Filter", "筛选")),
  );
}

function whyNone({ channels }, isFiltered) {
  if (isFiltered) return say("No run matches these filters.", "没有符合条件的对账。");
  return channels.length > 0
    ? say("No statement has been reconciled yet.", "还没有核对过对账单。")
    : say("No channel has a statement section in the configuration.", "配置中还没有渠道设置 statement。");
}

export function openList({ parameters, may }) {
  const { channel, result, from, to } = parameters;
  const offset = offsetOf(parameters);
  const wanted = { channel, from, to, ...(result === "open" ? { open: true } : { status: result }) };
  const feed = new Feed(10_000, () => get(`reconciliations${query({ ...wanted, offset, limit: PAGE_SIZE })}`));
  const turn = (to) => go(address("reconciliation", { ...parameters, offset: to || undefined }));
  const list = ({ runs, total }) =>
    total === 0
      ? empty(whyNone(feed.data, query(wanted)))
      : [
          sheet(COLUMNS, runs, (run) => `${run.channel} ${run.date}`),
          pager({ offset, shown: runs.length, total }, turn),
        ];
  const content = () =>
    html(
      "section",
      { id: "reconciliation", class: "card closing" },
      html(
        "div",
        { class: "row" },
        html("h2", {}, say("Reconciliation", "对账")),
        html("div", { class: "actions" }, may("money") && feed.data && runButtons(feed.data.channels, { channel })),
      ),
      form(parameters, feed.data?.channels ?? []),
      staleNote(feed),
      feed.data ? list(feed.data) : !feed.isStale && empty(say("Loading…", "加载中…")),
    );
  return { feeds: [feed], content };
}
