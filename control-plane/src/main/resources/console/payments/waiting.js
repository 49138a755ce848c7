// What happens next to an open attempt, and when.

import { time } from "../format.js";
import { say } from "../language.js";

/** `channels` are those of the status, and none while that is stale. */
const stateOfChannel = (it, channels) => channels.find(({ name }) => name === it.channel)?.state;

/** One that is recovering, or that a person or a schedule took out, may well be answering. */
export const isChannelDown = (it, channels) => stateOfChannel(it, channels) === "DEGRADED";

export const isChannelOut = (it, channels) =>
  ["DEGRADED", "RECOVERING", "FORCED_OFF", "MAINTENANCE"].includes(stateOfChannel(it, channels));

function asking({ askable, next_query_at }) {
  if (!askable) {
    return say(
      "Switchback has nobody to ask: no provider or status_url is set up for it. Unless a callback, a report or a statement comes, it stays as it is. Look it up in the provider's console, and have it resolved.",
      "Switchback 无处可查：没有为它配置渠道查询或 status_url。除非收到回调、上报或对账单，否则状态不会变化。请到渠道后台核实，再人工处理。",
    );
  }
  const next = Date.parse(next_query_at) > Date.now() && time(next_query_at);
  return next
    ? say(
        `Switchback keeps asking by itself, next at ${next}. This page shows the answer when it comes.`,
        `Switchback 会持续自动查询，下次在 ${next}。有结果后本页会自动更新。`,
      )
    : say(
        "Switchback keeps asking by itself, and a query is due now. This page shows the answer when it comes.",
        "Switchback 会持续自动查询，下一次查询即将进行。有结果后本页会自动更新。",
      );
}

export function whatHappensNext(it, channels) {
  return [
    isChannelDown(it, channels) &&
      say(
        `The channel ${it.channel} is down. The result may not be known until it answers again, so promise no time.`,
        `渠道 ${it.channel} 目前故障，可能要等它恢复后才有结果，请不要向客户承诺时间。`,
      ),
    it.status !== "IN_FLIGHT" && asking(it),
  ];
}
