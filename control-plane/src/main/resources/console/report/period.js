// Choosing the days of a report.

import { address } from "../address.js";
import { html } from "../dom.js";
import { day } from "../format.js";
import { say } from "../language.js";
import { field, filters } from "../parts.js";

/** By the calendar, since a day does not always have 24 hours. */
function choices() {
  const now = new Date();
  const on = (months, date) => day(new Date(now.getFullYear(), now.getMonth() + months, date, 12));
  const ago = (days) => on(0, now.getDate() - days);
  return [
    [say("Today", "今天"), ago(0), ago(0)],
    [say("Yesterday", "昨天"), ago(1), ago(1)],
    [say("Last 7 days", "近 7 天"), ago(6), ago(0)],
    [say("This month", "本月"), on(0, 1), ago(0)],
    [say("Last month", "上月"), on(-1, 1), on(0, 0)],
  ];
}

export function periodForm(askedFrom, askedTo) {
  const today = day(Date.now());
  const shown = { from: askedFrom || askedTo || today, to: askedTo || (askedFrom > today ? askedFrom : today) };
  const picker = (name) => html("input", { type: "date", name, value: shown[name], required: true });
  return html(
    "div",
    { class: "period" },
    filters(
      "report",
      field(say("From", "开始日期"), picker("from")),
      field(say("To", "结束日期"), picker("to")),
      html("button", { class: "primary" }, say("Show", "查看")),
    ),
    html(
      "div",
      { class: "choices" },
      choices().map(([label, from, to]) =>
        html(
          "a",
          { href: address("report", { from, to }), "aria-current": from === shown.from && to === shown.to && "true" },
          label,
        ),
      ),
    ),
  );
}
