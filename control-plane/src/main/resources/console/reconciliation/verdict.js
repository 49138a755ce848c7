// How a run ended, and what else its reader must know.

import { html } from "../dom.js";
import { count, number, time } from "../format.js";
import { say } from "../language.js";
import { badge } from "../parts.js";
import { translated } from "./phrases.js";

export const STATUSES = {
  MATCHED: say("Matched", "账已对平"),
  DIFFERENCES: say("Differences", "有差异"),
  NO_TRADES: say("No trades", "无交易"),
  NOT_READY: say("Not ready", "对账单未就绪"),
  FAILED: say("Failed", "对账失败"),
};
const TONES = { MATCHED: "good", FAILED: "bad", NOT_READY: "warn" };

export const isOpen = (run) => run.difference_count > 0 && !run.accepted;

export const differenceCount = (total) => say(count(total, "difference"), `${number(total)} 条差异`);

export function verdict(run) {
  const differences = differenceCount(run.difference_count);
  const isPartial = run.statement && !run.complete;
  return html(
    "span",
    { class: "verdict" },
    run.difference_count > 0
      ? badge(
          run.accepted ? say(`${differences}, accepted`, `${differences}，已确认`) : differences,
          run.accepted ? "plain" : "bad",
        )
      : badge(STATUSES[run.status], (!isPartial && TONES[run.status]) || "plain"),
    isPartial && badge(say("Incomplete", "不完整"), "warn"),
  );
}

const sentence = (text) => text[0].toUpperCase() + text.slice(1);

export const notice = (tone, key, ...text) => html("p", { class: `notice ${tone}`, "data-key": key }, text);

export function notes(run) {
  const { detail, accepted, failed_retry: retry, settled, settled_refunds: refunds } = run;
  return [
    detail &&
      notice(
        run.status === "FAILED" ? "bad" : "warn",
        "detail",
        run.statement
          ? sentence(translated(detail))
          : [say("Nothing was compared: ", "未进行核对："), translated(detail)],
      ),
    retry &&
      notice(
        "warn",
        "retry",
        say(`A later try, at ${time(retry.at)}, failed: `, `之后在 ${time(retry.at)} 的重试失败：`),
        translated(retry.cause),
      ),
    accepted &&
      notice(
        "info",
        "accepted",
        say(`Accepted by ${accepted.by} at ${time(accepted.at)}: `, `${accepted.by} 于 ${time(accepted.at)} 确认：`),
        accepted.reason,
      ),
    settled > 0 &&
      notice(
        "info",
        "settled",
        say(
          `The statement settled ${count(settled, "open payment")} as paid.`,
          `对账单将 ${number(settled)} 笔未决支付确认为成功。`,
        ),
      ),
    refunds > 0 &&
      notice(
        "info",
        "refunds",
        say(
          `The statement settled ${count(refunds, "open refund")} as made.`,
          `对账单将 ${number(refunds)} 笔未决退款确认为成功。`,
        ),
      ),
  ];
}
