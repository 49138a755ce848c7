// The pages for support: the list of payments, and one order.

import { say } from "../language.js";
import { openList } from "./list.js";
import { openOrder } from "./order.js";

export const payments = {
  label: say("Payments", "支付"),
  paths: ["payments", "order"],
  open: (visit) => (visit.path === "order" ? openOrder(visit) : openList(visit)),
};
