// The search box and the filters.

import { address } from "../address.js";
import { html } from "../dom.js";
import { say } from "../language.js";
import { ANY, field, filters, link, select } from "../parts.js";
import { STATES } from "./attempt.js";
import { OPEN_STATES } from "./needs.js";

const filter = (name, chosen, choices) => select({ name }, [ANY, ...choices], chosen);

export function searchForm(chosen, channels, isFiltered) {
  const states = [
    [OPEN_STATES, say("Still open", "未完成")],
    ...Object.entries(STATES).map(([state, { name }]) => [state, name]),
  ];
  const kinds = [
    ["payment", say("Payments", "支付")],
    ["refund", say("Refunds", "退款")],
  ];
  const date = (name) => html("input", { type: "date", name, value: chosen[name] });
  return filters(
    "payments",
    html(
      "div",
      { class: "query" },
      field(
        say("Order, key, reference or refund number", "订单号、幂等键、流水号或退款单号"),
        html("input", {
          type: "search",
          name: "q",
          value: chosen.q,
          autofocus: true,
          autocomplete: "off",
          spellcheck: "false",
          placeholder: say("The whole number", "请输入完整单号"),
        }),
      ),
      html("button", { class: "primary" }, say("Search", "查询")),
    ),
    field(say("State", "状态"), filter("state", chosen.state, states)),
    field(
      say("Channel", "渠道"),
      filter(
        "channel",
        chosen.channel,
        channels.map(({ name }) => [name, name]),
      ),
    ),
    field(say("Kind", "类型"), filter("kind", chosen.kind, kinds)),
    html(
      "label",
      { class: "check" },
      html("input", { type: "checkbox", name: "conflict", value: "true", checked: chosen.conflict === "true" }),
      say("Open conflicts only", "只看未处理的冲突"),
    ),
    field(say("From", "开始日期"), date("from")),
    field(say("To", "结束日期"), date("to")),
    html(
      "div",
      { class: "row" },
      html("button", {}, say("Apply filters", "筛选")),
      isFiltered && link(address("payments"), say("Clear", "清除条件")),
    ),
  );
}
