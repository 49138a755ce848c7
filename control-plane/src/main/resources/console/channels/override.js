// The dialog that degrades or restores a channel, after showing what that will do.

import { post } from "../api.js";
import { byId, html, show } from "../dom.js";
import { empty, stateBadge, table } from "../parts.js";
import { sharesText } from "./routes.js";

const PREVIEW_EVERY_MS = 2000;
const VERBS = {
  degrade: { label: "Degrade", done: "Degraded" },
  restore: { label: "Restore", done: "Restored" },
};

const dialog = byId("override");
const form = dialog.querySelector("form");
const { reason, duration, now, force } = form.elements;
const confirm = byId("confirm");

/** What the open dialog is about. Each opening has its own, so late answers can be told apart. */
let asked;
let latestPreview = 0;

function send({ action, channel }, extra) {
  const options = action === "degrade"
    ? { duration: duration.value || undefined, force: force.checked }
    : { now: now.checked };
  return post(`channels/${encodeURIComponent(channel)}/${action}`, { ...options, ...extra });
}

function effectTables({ channels, routes }) {
  const taking = (shares) => sharesText(Object.keys(shares).filter((name) => shares[name] > 0), shares) || "no channel";
  const moves = routes
    .map(({ name, shares, shares_before }) => [name, taking(shares_before), taking(shares)])
    .filter(([, before, after]) => before !== after);
  const own = channels.find(({ name }) => name === asked.channel);
  return [
    html("p", { class: "row" }, `${own.name} will be`, stateBadge(own.state)),
    moves.length > 0 ? table(["Route", "Now", "After"], moves) : empty("No traffic moves."),
  ];
}

function warning({ routes, emptied_routes }) {
  const loss = ({ name, last_resort }) => last_resort.length > 0
    ? `Route ${name} will have only its last resort, ${last_resort.join(", ")}.`
    : `No channel will be left for route ${name}, and its payments will get 503.`;
  const emptied = routes.filter(({ name, serving }) => emptied_routes.includes(name) && serving.length === 0);
  return [...emptied.map(loss), "Do it anyway."].join(" ");
}

function offer(content, effect) {
  show(byId("preview"), content);
  confirm.disabled = !effect;
  byId("force-field").hidden = force.disabled = !effect?.takes_last;
  show(byId("force-text"), effect?.takes_last && warning(effect));
  force.checked &&= !force.disabled;
}

async function preview() {
  if (!dialog.open || asked.sending) return;
  const turn = ++latestPreview;
  asked.previewing = true;
  const { effect, problem } = await send(asked, { preview: true }).catch((problem) => ({ problem }));
  if (turn !== latestPreview) return;
  asked.previewing = false;
  offer(effect ? effectTables(effect) : html("p", { class: "problem" }, `Refused: ${problem.message}.`), effect);
}

function previewAfresh() {
  offer(empty("Working it out…"));
  preview();
}

function delivery({ applied, silent, late, took_ms }) {
  const missing = [...silent, ...late];
  if (applied.length + missing.length === 0) return "no gateway is running; each applies it when it starts";
  const tally = `applied on ${applied.length}/${applied.length + missing.length} gateways in ${took_ms} ms`;
  return missing.length > 0 ? `${tally}; not confirmed by ${missing.join(", ")}` : tally;
}

function report(text, tone) {
  const outcome = byId("outcome");
  outcome.className = `notice ${tone}`;
  show(outcome, text);
  // The button that opened the dialog is about to go.
  outcome.focus();
}

async function carryOut(event) {
  event.preventDefault();
  const mine = asked;
  mine.sending = confirm.disabled = true;
  latestPreview++;
  try {
    const { effect, gateways } = await send(mine, { reason: reason.value });
    if (mine === asked) dialog.close();
    const everywhere = gateways.silent.length + gateways.late.length === 0;
    const emptied = effect.takes_last ? ` Routes with no channel in rotation: ${effect.emptied_routes.join(", ")}.` : "";
    const text = `${VERBS[mine.action].done} ${mine.channel}: ${delivery(gateways)}.${emptied}`;
    report(text, everywhere && !emptied ? "good" : "warn");
  } catch (problem) {
    const refused = problem.status < 500;
    const text = `${refused ? "Refused" : "It may or may not have been applied"}: ${problem.message}.`;
    if (mine === asked && dialog.open) show(byId("override-problem"), text);
    else report(`${VERBS[mine.action].label} ${mine.channel}. ${text}`, "bad");
  }
  mine.sending = mine.previewing = false;
}

export function openOverride(action, channel) {
  asked = { action, channel: channel.name };
  form.reset();
  // With no override to lift, skipping recovery is all that a restore can do.
  now.checked = !channel.force_off;
  byId("duration-field").hidden = action !== "degrade";
  byId("now-field").hidden = action !== "restore";
  confirm.classList.toggle("danger", action === "degrade");
  show(confirm, `${VERBS[action].label} ${channel.name}`);
  show(byId("override-title"), `${VERBS[action].label} ${channel.name}`);
  show(byId("override-problem"));
  dialog.showModal();
  previewAfresh();
}

form.addEventListener("submit", carryOut);
now.addEventListener("change", previewAfresh);
byId("cancel").addEventListener("click", () => dialog.close());
setInterval(() => asked?.previewing || preview(), PREVIEW_EVERY_MS);
