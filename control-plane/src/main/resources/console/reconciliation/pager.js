// Says which part of a list is on show, and turns its pages.

import { html } from "../dom.js";
import { number } from "../format.js";
import { say } from "../language.js";

export const PAGE_SIZE = 50;

/** An address may hold anything. */
export const offsetOf = ({ offset }) => (/^\d{1,9}$/.test(offset) ? Number(offset) : 0);

/** A button that is only marked as disabled keeps the focus when the last page is reached. */
export function pager({ offset, shown, total }, turn) {
  const range = shown > 0 ? `${number(offset + 1)}–${number(offset + shown)}` : "0";
  const button = (text, isPossible, to) =>
    html(
      "button",
      { type: "button", "aria-disabled": String(!isPossible), onclick: () => isPossible && turn(to) },
      text,
    );
  return html(
    "div",
    { class: "row pager" },
    html("span", { role: "status" }, say(`${range} of ${number(total)}`, `第 ${range} 条，共 ${number(total)} 条`)),
    shown < total &&
      html(
        "div",
        { class: "actions" },
        button(say("Previous", "上一页"), offset > 0, Math.max(0, Math.min(offset, total) - PAGE_SIZE)),
        button(say("Next", "下一页"), offset + shown < total, offset + shown),
      ),
  );
}
