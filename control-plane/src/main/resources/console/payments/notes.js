// What the journal may not know.

import { html } from "../dom.js";
import { say } from "../language.js";

export const behindNote = () =>
  html(
    "p",
    { id: "behind", class: "notice warn", "data-key": "behind" },
    say(
      "The journal is behind. The newest payments may be missing here, and states may have changed.",
      "流水库的同步有延迟：最新的支付可能尚未显示，状态也可能已经变化。",
    ),
  );

export const indexingNote = () =>
  html(
    "p",
    { class: "notice warn", "data-key": "indexing" },
    say(
      "After an upgrade, older payments cannot yet be found by their transaction number. Their other numbers work.",
      "升级后索引尚未建完，较早的支付暂时无法按渠道流水号查到，可使用其他单号。",
    ),
  );

/** `current` is false when the journal is behind, or may be. */
export function nothingFound(current, hint) {
  return html(
    "div",
    { class: "nothing" },
    html(
      "p",
      {},
      html(
        "strong",
        {},
        current
          ? say("Nothing is recorded that matches.", "没有符合条件的记录。")
          : say(
              "Nothing so far, but the journal is behind. Look again before you answer.",
              "暂未查到，但流水库的同步有延迟，请稍后再查，再答复客户。",
            ),
      ),
    ),
    html(
      "p",
      {},
      say(
        [
          "This does not show that the customer never paid. Orders that did not pass a ",
          html("code", {}, "pay"),
          " route are not recorded, unless they had a key or their success was reported. Look in your own system, and at the provider.",
        ],
        [
          "这并不说明客户没有付款。未经过 ",
          html("code", {}, "pay"),
          " 路由的订单不会被记录，除非请求带有幂等键，或其成功结果已上报。请到业务系统和渠道后台核实。",
        ],
      ),
    ),
    hint && html("p", { class: "muted" }, hint),
  );
}
