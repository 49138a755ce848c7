// The dialog that degrades or restores a channel, after showing what that will do.

import { post } from "../api.js";
import { ask, reasonField } from "../dialog.js";
import { html, show } from "../dom.js";
import { say } from "../language.js";
import { empty, field, select } from "../parts.js";
import { failingProbes } from "./phrases.js";
import { effectTables, lossWarning, probeWarning } from "./preview.js";

const PREVIEW_EVERY_MS = 2000;
const DURATIONS = [
  ["", say("until restored", "直到手动恢复")],
  ["15m", say("for 15 minutes", "15 分钟")],
  ["30m", say("for 30 minutes", "30 分钟")],
  ["1h", say("for 1 hour", "1 小时")],
  ["4h", say("for 4 hours", "4 小时")],
  ["24h", say("for 24 hours", "24 小时")],
];

export const VERBS = { degrade: say("Degrade", "摘除"), restore: say("Restore", "恢复") };

const checkbox = (attributes, ...text) =>
  html("label", { class: "check" }, html("input", { type: "checkbox", ...attributes }), html("span", {}, text));

/** With no override to lift, skipping is all that a restore can do. It is suggested only where the probes agree. */
const suggestsSkipping = (channel) =>
  ["RECOVERING", "RAMPING"].includes(channel.state) &&
  channel.health !== undefined &&
  failingProbes(channel).length === 0;

function option(action, channel) {
  return action === "degrade"
    ? field(say("Keep it out", "摘除时长"), select({ name: "duration" }, DURATIONS))
    : checkbox(
        { name: "now", checked: suggestsSkipping(channel) },
        say("Skip recovery and the ramp", "跳过恢复检查和逐步放量"),
      );
}

/** `channelNow()` gives the channel as last seen. Resolves to the daemon's answer, or to nothing. */
export async function override(action, channelNow) {
  const { name } = channelNow();
  const title = `${VERBS[action]} ${name}`;
  const preview = html("div", { id: "preview", "aria-live": "polite" });
  const risks = html("div", { id: "risks", class: "problem", "aria-live": "polite" });
  const choice = option(action, channelNow());
  const skips = () => action === "restore" && choice.control.checked;
  let allow;
  let latest = 0;
  let isWaiting = false;

  function call({ duration, force, ...rest }) {
    const options =
      action === "degrade" ? { duration: duration || undefined, force: Boolean(force) } : { now: skips() };
    return post(`channels/${encodeURIComponent(name)}/${action}`, { ...rest, ...options });
  }

  function offer(content, effect) {
    show(preview, content);
    show(
      risks,
      skips() && probeWarning(channelNow()),
      effect?.takes_last && checkbox({ name: "force", required: true }, lossWarning(effect)),
    );
    allow(effect !== undefined);
  }

  async function lookAhead() {
    const turn = ++latest;
    isWaiting = true;
    const { effect, problem } = await call({ preview: true }).catch((failure) => ({ problem: failure }));
    if (turn !== latest) return undefined;
    isWaiting = false;
    offer(
      effect
        ? effectTables(effect, name)
        : html("p", { class: "problem" }, say(`No preview: ${problem.message}.`, `无法预览：${problem.message}。`)),
      effect,
    );
    return effect;
  }

  function lookAfresh() {
    offer(empty(say("Working it out…", "正在计算…")));
    lookAhead();
  }

  async function send(fields) {
    try {
      return await call(fields);
    } catch (failure) {
      // It became a route's last channel after the preview.
      if (failure.status === 409 && !fields.force && (await lookAhead())?.takes_last) {
        failure.message = say(
          "read the new warning, and tick it to go ahead",
          "情况有变，请阅读并勾选上方的警告后再试",
        );
      }
      throw failure;
    }
  }

  if (action === "restore") choice.onchange = lookAfresh;
  const timer = setInterval(() => isWaiting || lookAhead(), PREVIEW_EVERY_MS);
  const answer = await ask({
    id: "override",
    title,
    content: [
      html("h3", {}, say("Where the traffic will go", "流量去向")),
      preview,
      reasonField(say("For the next person on call", "写给下一位值班同事")),
      choice,
      risks,
    ],
    confirm: title,
    isDangerous: action === "degrade",
    send,
    gate(setAllowed) {
      allow = setAllowed;
      lookAfresh();
    },
  });
  clearInterval(timer);
  latest++;
  return answer;
}
