// The page for managers.

import { say } from "../language.js";

export const report = { label: say("Report", "报表"), paths: ["report"], open: () => ({ feeds: [], content: () => [] }) };
