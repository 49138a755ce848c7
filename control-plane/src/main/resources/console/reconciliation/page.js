// The pages for finance: the list of runs, and one run.

import { say } from "../language.js";
import { openList } from "./list.js";
import { openRun } from "./run.js";

export const reconciliation = {
  label: say("Reconciliation", "对账"),
  paths: ["reconciliation", "run"],
  open: (visit) => (visit.path === "run" ? openRun(visit) : openList(visit)),
};
