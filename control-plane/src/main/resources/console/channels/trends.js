// Turns the daemon's samples into the series that are plotted.

import { get } from "../api.js";

const KEPT_MS = 15 * 60_000;
const SHORTEST_MS = 60_000;
// Rates over a single step jump about when traffic is thin.
const SMOOTHED_OVER_STEPS = 5;
const OVERLAP_S = 10;

/** Asks only for what is new since the points that it has. */
export async function loadTrends(known, ageMs) {
  const query = known ? `?last=${Math.ceil(Math.max(0, ageMs) / 1000) + OVERLAP_S}s` : "";
  const { points } = await get(`trends${query}`);
  if (points.length === 0) return known ?? [];
  const oldest = points.at(-1).at_ms - KEPT_MS;
  const earlier = (known ?? []).filter(({ at_ms }) => at_ms >= oldest && at_ms < points[0].at_ms);
  return [...earlier, ...points];
}

export function period(points, nowMs) {
  const toMs = points.at(-1)?.at_ms ?? nowMs;
  return { fromMs: Math.min(points[0]?.at_ms ?? toMs, toMs - SHORTEST_MS), toMs };
}

/** A value is NaN where there were no requests to work it out from. */
export function seriesOf(points, channel) {
  const own = points.filter((point) => Object.hasOwn(point.channels, channel));
  return own.map((point, index) => {
    const recent = own.slice(Math.max(0, index + 1 - SMOOTHED_OVER_STEPS), index + 1);
    const sum = (field) => recent.reduce((total, { channels }) => total + channels[channel][field], 0);
    return {
      atMs: point.at_ms,
      share: point.channels[channel].measured_share ?? NaN,
      success: sum("successes") / (sum("successes") + sum("failures")),
      latency: sum("latency_sum_ms") / sum("timed"),
    };
  });
}
