// The gateways and daemons, and how far each is behind the routing table.

import { count, span } from "../format.js";
import { badge, empty, table } from "../parts.js";

function row(node, role) {
  const lag = node.versions_behind > 0
    ? badge(`${count(node.versions_behind, "version")} behind`, "warn")
    : badge("in step", "good");
  return [node.name, role, node.live ? lag : badge(`silent for ${span(node.silent_ms)}`, "bad")];
}

export function nodeTable({ gateways, daemons, leader, table: { version, age_ms } }) {
  const confirmed = age_ms === undefined ? "never confirmed" : `confirmed ${span(age_ms)} ago`;
  return [
    table(["Node", "Role", "Lag"], [
      ...gateways.map((node) => row(node, "gateway")),
      ...daemons.map((node) => row(node, node.name === leader ? "leader" : "daemon")),
    ]),
    empty(`Routing table version ${version}, ${confirmed}.`),
  ];
}
