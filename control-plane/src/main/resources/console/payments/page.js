// The page for support.

import { html } from "../dom.js";
import { Feed } from "../feed.js";
import { say } from "../language.js";
import { panel } from "../parts.js";
import { loadPayments, paymentList } from "./open.js";

function open() {
  const found = new Feed(5000, loadPayments);
  const content = () => html("section", { id: "payments", class: "card" },
    panel("Open payments and refunds", found, (pages) => paymentList(pages, Date.now())));
  return { feeds: [found], content };
}

export const payments = { label: say("Payments", "支付"), paths: ["payments", "order"], open };
