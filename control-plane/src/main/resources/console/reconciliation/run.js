// One day's run. A run never changes, so only its acceptance and its replacement are watched for.

import { address, current, go, query } from "../address.js";
import { get } from "../api.js";
import { html } from "../dom.js";
import { Feed } from "../feed.js";
import { time } from "../format.js";
import { say } from "../language.js";
import { empty, link, muted, staleNote } from "../parts.js";
import { saveButton } from "../saving.js";
import { askToAccept, dayPath, runButtons } from "./actions.js";
import { differenceList } from "./differences.js";
import { KINDS } from "./kinds.js";
import { offsetOf, PAGE_SIZE } from "./pager.js";
import { translated } from "./phrases.js";
import { kindTotals, statementTotals } from "./totals.js";
import { isOpen, notes, notice, verdict } from "./verdict.js";

// For the first page, the daemon sorts all of a run's differences.
const PAGE_TIMEOUT_MS = 60_000;

export function openRun({ parameters, may, draw }) {
  const { channel = "", date = "" } = parameters;
  const day = { channel, date };
  let view = { kind: Object.hasOwn(KINDS, parameters.kind) ? parameters.kind : "", offset: offsetOf(parameters) };
  let run;
  let asked;
  let problem;
  const downloadButton = saveButton("download", say("Download all as CSV", "下载全部（CSV）"), draw);

  const load = (wanted, id) => get(dayPath(day) + query({ ...wanted, id, limit: PAGE_SIZE }), PAGE_TIMEOUT_MS);
  const feed = new Feed(5000, async () => {
    if (!channel || !date) return { runs: [], channels: [] };
    const listing = await get(`reconciliations${query({ channel, from: date, to: date })}`);
    const [latest] = listing.runs;
    if (latest && !run?.statement) run = await load(view);
    else if (latest && latest.id === run.id) run = { ...run, ...latest };
    return listing;
  });

  async function showPage(wanted) {
    asked = wanted;
    const from = location.hash;
    const page = await load(wanted, run.id);
    if (asked !== wanted || location.hash !== from) return;
    [run, view] = [page, wanted];
    history.replaceState(
      null,
      "",
      address(current().path, { ...day, kind: view.kind, offset: view.offset || undefined }),
    );
  }

  async function turn(wanted) {
    problem = undefined;
    await showPage(wanted).catch((failure) => {
      problem = translated(failure.message);
    });
    draw();
  }

  async function accept() {
    const accepted = await askToAccept(run);
    run = { ...run, accepted: accepted?.accepted ?? run.accepted };
    feed.expire();
    draw();
    if (accepted) document.getElementById("run")?.focus();
  }

  function heading() {
    const { runs: [latest] = [], channels = [] } = feed.data ?? {};
    const own = channels.filter(({ name }) => name === channel);
    const isReplaced = run && latest?.id > run.id;
    return html(
      "section",
      { id: "run", class: "card closing", "data-key": "run", tabindex: -1 },
      html("p", {}, link(address("reconciliation"), say("← All runs", "← 全部对账"))),
      html(
        "div",
        { class: "row" },
        html("h2", {}, channel, " ", html("span", { class: "day" }, date)),
        run && verdict(run),
        may("money") &&
          html(
            "div",
            { class: "actions" },
            runButtons(own, day),
            run &&
              isOpen(run) &&
              !isReplaced &&
              html(
                "button",
                { id: "accept", class: "primary", type: "button", onclick: accept },
                say("Accept differences", "确认差异"),
              ),
          ),
      ),
      run &&
        html(
          "p",
          {},
          muted(
            say(`Run at ${time(run.finished_at)}.`, `对账时间：${time(run.finished_at)}。`),
            own.map(({ time_zone: zone }) => say(` The day is that of ${zone}.`, `日期按 ${zone} 时区计。`)),
          ),
        ),
      staleNote(feed),
      isReplaced &&
        notice(
          "warn",
          "replaced",
          say("This day has been run again. ", "这一天已重新对账。"),
          html(
            "button",
            { type: "button", onclick: () => go(address("run", day)) },
            say("Show the new run", "查看新结果"),
          ),
        ),
      run && notes(run),
      !run &&
        !feed.isStale &&
        empty(feed.data ? say("This day has not been run.", "这一天还没有对账。") : say("Loading…", "加载中…")),
    );
  }

  const content = () => [
    heading(),
    run?.statement && statementTotals(run),
    run?.difference_count > 0 && [
      kindTotals(run.by_kind),
      differenceList(
        run,
        view,
        turn,
        downloadButton(`${dayPath(day)}/export?id=${run.id}`, `differences-${channel}-${date}.csv`),
      ),
    ],
    problem &&
      html(
        "p",
        { id: "run-problem", class: "notice bad", role: "alert" },
        say(`Not loaded: ${problem}.`, `未能加载：${problem}。`),
      ),
  ];
  return { feeds: [feed], content };
}
