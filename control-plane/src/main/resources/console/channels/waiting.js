// What waits for a person on the other pages. It needs the database, which the channels do not.

import { html } from "../dom.js";
import { say } from "../language.js";
import { loadNeedingAPerson, needingAPerson } from "../payments/needingAPerson.js";
import { loadUnclosed, unclosedNotice } from "../reconciliation/notice.js";

/** In turn: a browser has six connections to a host, and a database that hangs must not hold them all. */
export const loadWaiting = async () => ({ payments: await loadNeedingAPerson(), runs: await loadUnclosed() });

export function waitingNotices({ data, problem }) {
  return [
    needingAPerson(data?.payments),
    unclosedNotice(data?.runs),
    problem &&
      html(
        "p",
        { class: "notice warn" },
        say(
          "Conflicts, unknown payments and differences cannot be checked now. Routing does not depend on them.",
          "暂时无法查询冲突、结果未知的支付和对账差异。路由不受影响。",
        ),
      ),
  ];
}
