// The page for finance.

import { html } from "../dom.js";
import { Feed } from "../feed.js";
import { say } from "../language.js";
import { panel } from "../parts.js";
import { loadRuns, runList } from "./runs.js";

function open() {
  const runs = new Feed(15_000, loadRuns);
  const content = () => html("section", { id: "reconciliation", class: "card" }, panel("Reconciliation", runs, runList));
  return { feeds: [runs], content };
}

export const reconciliation = { label: say("Reconciliation", "对账"), paths: ["reconciliation", "run"], open };
