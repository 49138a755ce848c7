// One order's page: what to tell the customer, then its payments and its refunds.

import { address, query } from "../address.js";
import { get } from "../api.js";
import { byId, html } from "../dom.js";
import { Feed } from "../feed.js";
import { say } from "../language.js";
import { empty, link, muted, staleNote } from "../parts.js";
import { actionsFor } from "./actions.js";
import { advice } from "./advice.js";
import { orderName } from "./attempt.js";
import { attemptCard } from "./card.js";
import { loadNamesakes, namesakeList } from "./namesakes.js";
import { behindNote, nothingFound } from "./notes.js";
import { refundsOf } from "./refunds.js";

const EVERY_MS = 2000;

/** No such order; several identities have one; none so far, with the journal behind. */
const NOT_FOUND = [404, 409, 503];

/** `found` is absent if the address names no one order. */
async function load({ order, identity, attempt }, before) {
  const found = await get(`orders${query(attempt ? { attempt } : { order, identity })}`).catch((failure) => {
    // What is on show stays, as stale. Otherwise a search for the order tells which it is.
    if (before?.found || !(attempt ? failure.status === 404 : NOT_FOUND.includes(failure.status))) throw failure;
  });
  if (found && before?.found) return { found, namesakes: before.namesakes };
  const name = found?.order ?? order;
  return { found, namesakes: name && (await loadNamesakes(name, found)) };
}

function heading({ order, identity, attempts, refunds }) {
  const first = attempts?.[0] ?? refunds?.[0];
  const title =
    order === undefined
      ? [say("No order number", "无订单号"), first && ` · ${orderName(first)}`]
      : [say("Order ", "订单 "), order];
  return html(
    "div",
    { id: "order-title", class: "row", "data-key": "title" },
    html("h2", {}, title),
    identity && muted(say("identity ", "身份 "), identity),
    link(address("payments"), say("Find another", "查询其他订单")),
  );
}

/** What an action did is said until the attempt changes again. */
function resultNote(result, all) {
  const now = result && all.find(({ attempt }) => attempt === result.after.attempt);
  return (
    now &&
    Date.parse(now.updated_at) <= Date.parse(result.after.updated_at) &&
    html(
      "p",
      { id: "result", class: `notice ${result.tone}`, role: "status", tabindex: -1, "data-key": "result" },
      result.text,
      result.detail && html("small", {}, result.detail),
    )
  );
}

export function openOrder({ parameters, status, may, draw }) {
  const feed = new Feed(EVERY_MS, (before) => load(parameters, before));
  let result;

  async function perform(action) {
    const done = await action.run();
    feed.expire();
    if (!done) return;
    result = done;
    draw();
    // The button that had the focus may be about to go.
    byId("result")?.focus();
  }

  function buttons(it) {
    const actions = actionsFor(it);
    return (
      actions.length > 0 &&
      may("read") &&
      html(
        "div",
        { class: "actions" },
        may("money")
          ? actions.map((action) =>
              html("button", { "data-key": action.label, onclick: () => perform(action) }, action.label),
            )
          : muted(
              say(
                "Resolving or cancelling takes a token with the scope money.",
                "人工处理或取消需要 money 权限的令牌。",
              ),
            ),
      )
    );
  }

  const part = (key, title, attempts) =>
    attempts.length > 0 && [
      html("h2", { class: "part", "data-key": key }, title),
      attempts.map((it) => attemptCard(it, buttons(it))),
    ];

  function details(order) {
    const refunds = refundsOf(order);
    return [
      resultNote(result, [...order.attempts, ...refunds]),
      !order.current && behindNote(),
      advice(order, (!status.isStale && status.data?.channels) || [], order.current && !feed.isStale),
      part("payments", say("Payments, newest first", "支付记录（最新在前）"), order.attempts),
      part("refunds", say("Refunds, newest first", "退款记录（最新在前）"), refunds),
      order.omitted &&
        empty(
          say(`${order.omitted} older ones are left out. `, `另有 ${order.omitted} 条较早的记录未列出。`),
          link(
            address("payments", { q: order.order ?? orderName(order.attempts[0] ?? refunds[0]) }),
            say("List them all", "查看全部"),
          ),
        ),
    ];
  }

  function content() {
    const { found, namesakes } = feed.data ?? {};
    const others = namesakes && namesakeList(namesakes);
    return [
      (found || parameters.order) && heading(found ?? parameters),
      staleNote(feed),
      !feed.data && !feed.isStale && empty(say("Loading…", "加载中…")),
      others,
      found && details(found),
      feed.data && !found && !others && html("section", { class: "card" }, nothingFound(namesakes?.current ?? true)),
    ];
  }
  return { feeds: [feed], content };
}
