// One line for other pages, while a day has open differences or its run has failed.

import { address } from "../address.js";
import { get } from "../api.js";
import { html } from "../dom.js";
import { count, number } from "../format.js";
import { say } from "../language.js";
import { link } from "../parts.js";

const total = async (filter) => (await get(`reconciliations?${filter}&limit=1`)).total;

/** For a Feed. */
export async function loadUnclosed() {
  const [open, failed] = await Promise.all([total("open=true"), total("status=FAILED")]);
  return { open, failed };
}

/** Nothing while all is well, or before the feed has data. */
export function unclosedNotice({ open, failed } = {}) {
  const facts = [
    open > 0 && say(`${count(open, "run")} with open differences`, `${number(open)} 次对账有未处理的差异`),
    failed > 0 && say(count(failed, "failed run"), `${number(failed)} 次对账失败`),
  ].filter(Boolean);
  return (
    facts.length > 0 &&
    html(
      "p",
      { id: "unclosed", class: "notice warn", "data-key": "unclosed" },
      say("Reconciliation: ", "对账："),
      link(address("reconciliation"), facts.join(say(", and ", "，"))),
    )
  );
}
