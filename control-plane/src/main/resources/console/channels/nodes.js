// The gateways and daemons, and how far each is behind the routing table.

import { count, span } from "../format.js";
import { say } from "../language.js";
import { badge, empty, sheet } from "../parts.js";

function lag({ live, stuck, silent_ms, versions_behind: behind }) {
  if (!live) return badge(say(`silent for ${span(silent_ms)}`, `已失联 ${span(silent_ms)}`), "bad");
  return behind > 0
    ? badge(say(`${count(behind, "version")} behind`, `落后 ${behind} 个版本`), stuck ? "bad" : "warn")
    : badge(say("in step", "已同步"), "good");
}

export function nodeTable({ gateways, daemons, leader, table: { version, age_ms } }) {
  const nodes = [
    ...gateways.map((node) => ({ ...node, role: say("gateway", "网关") })),
    ...daemons.map((node) => ({
      ...node,
      role: node.name === leader ? say("leader", "主守护进程") : say("daemon", "守护进程"),
    })),
  ];
  const confirmed =
    age_ms === undefined
      ? say("never confirmed", "从未确认")
      : say(`confirmed ${span(age_ms)} ago`, `${span(age_ms)}前确认`);
  return [
    sheet(
      [
        { heading: say("Node", "节点"), cell: ({ name }) => name },
        { heading: say("Role", "角色"), cell: ({ role }) => role },
        { heading: say("Lag", "同步状态"), cell: lag },
      ],
      nodes,
      ({ name, role }) => `${role} ${name}`,
    ),
    empty(say(`Routing table version ${version}, ${confirmed}.`, `路由表版本 ${version}，${confirmed}。`)),
  ];
}
