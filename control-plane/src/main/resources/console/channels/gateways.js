// Channels and routes say what gateways should do. This says whether any is known to do it.

import { span } from "../format.js";
import { say } from "../language.js";

const follows = (gateway) => gateway.live && !gateway.stuck;

export const someGatewayFollows = ({ gateways }) => gateways.some(follows);

export const gatewaysAstray = ({ gateways }) => gateways.filter((gateway) => !follows(gateway));

export function gatewayTrouble({ name, live, silent_ms }) {
  return live
    ? say(`The gateway ${name} is stuck on an old routing table.`, `网关 ${name} 仍在使用旧的路由表。`)
    : say(
        `The gateway ${name} has been silent for ${span(silent_ms)}: it is stopped, frozen or cut off from Redis.`,
        `网关 ${name} 已失联 ${span(silent_ms)}：可能已停止、卡死，或连不上 Redis。`,
      );
}
