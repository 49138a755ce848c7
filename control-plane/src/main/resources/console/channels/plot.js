// A small plot over time, with the current value above it.

import { html, svg } from "../dom.js";
import { span } from "../format.js";
import { say } from "../language.js";
import { muted } from "../parts.js";

const SIZE = 1000;
const LONGEST_STEP_MS = 10_000;

/** The round number that an axis ends at. */
export function ceiling(values) {
  const most = values.filter(Number.isFinite).reduce((one, other) => Math.max(one, other), 10);
  const decade = 10 ** Math.floor(Math.log10(most));
  return decade * [1, 2, 5, 10].find((step) => step * decade >= most);
}

/** Missing data is drawn as a gap. */
function unbrokenRuns(series, field) {
  const runs = [];
  let last;
  for (const point of series) {
    const known = Number.isFinite(point[field]);
    if (known && (!last || point.atMs - last.atMs > LONGEST_STEP_MS)) runs.push([]);
    if (known) runs.at(-1).push(point);
    last = known && point;
  }
  return runs;
}

export function plot({ title, field, top, write }, series, { fromMs, toMs }, isReported) {
  const x = (point) => Math.round((SIZE * (point.atMs - fromMs)) / (toMs - fromMs));
  const y = (point) => Math.round(SIZE * (1 - point[field] / top));
  const trace = (run) => run.map((point) => `L${x(point)} ${y(point)}`).join("");
  const runs = unbrokenRuns(series, field);
  const lines = runs.map((run) => `M${x(run[0])} ${y(run[0])}${trace(run)}`);
  const areas = runs.map((run) => `M${x(run[0])} ${SIZE}${trace(run)}V${SIZE}Z`);
  const value = isReported ? series.at(-1)?.[field] : NaN;
  const blank = isReported ? say("no traffic", "无流量") : say("not known", "未知");
  return html(
    "figure",
    { class: `plot ${field}` },
    html(
      "figcaption",
      {},
      muted(title),
      Number.isFinite(value) ? html("strong", {}, write(value)) : html("em", {}, blank),
    ),
    svg(
      "svg",
      { viewBox: `0 0 ${SIZE} ${SIZE}`, preserveAspectRatio: "none", "aria-hidden": true },
      svg("path", { class: "grid", d: [0, SIZE / 2, SIZE].map((at) => `M0 ${at}H${SIZE}`).join("") }),
      svg("path", { class: "area", d: areas.join("") }),
      svg("path", { class: "line", d: lines.join("") }),
    ),
    html(
      "div",
      { class: "axes" },
      muted(say(`last ${span(toMs - fromMs)}`, `近 ${span(toMs - fromMs)}`)),
      muted(`0–${write(top)}`),
    ),
  );
}
