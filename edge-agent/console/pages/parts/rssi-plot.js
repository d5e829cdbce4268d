import { dbm, measure } from "../format.js";
import { band, chart, dot, legend, multiples, path, roundStep } from "./chart.js";
import { rule, runsOf, scale, valueAxis } from "./chart.js";

const LONGEST_JOINED_GAP_SECONDS = 2.5;
const LEAST_RANGE_DB = 15;
// Blues for inside and oranges for outside, so that a pass shows as one hue giving way to another.
const HUES = { inside: ["c0", "c1", "c4"], outside: ["c2", "c3", "c5"] };
const OTHER_HUES = ["c0", "c2", "c4", "c5", "c1", "c3"];

/** Gives each series its `kind` and `label`. Those of other portals than `portal` are grey. */
function dress(series, portal) {
  const used = new Map();
  return series.map((one) => {
    const name = one.name ?? "all antennas";
    if (portal && one.portal !== portal) {
      return { ...one, kind: "other", label: `${name} at ${one.portal}` };
    }
    const hues = (portal && HUES[one.side]) || OTHER_HUES;
    used.set(hues, (used.get(hues) ?? -1) + 1);
    const place = portal ? [one.side] : [one.portal ?? one.zone, one.side];
    const label = [name, ...place].filter(Boolean).join(" ");
    return { ...one, kind: hues[used.get(hues) % hues.length], label };
  });
}

function legendOf(series, hasBeam, hasCrossing) {
  const others = new Set(series.filter((one) => one.kind === "other").map((one) => one.portal));
  return legend([
    ...series.filter((one) => one.kind !== "other").map((one) => [one.kind, one.label]),
    ...(others.size > 0 ? [["other", `heard at ${[...others].join(", ")}`]] : []),
    ...(hasBeam ? [["beam", "trigger blocked"]] : []),
    ...(hasCrossing ? [["crossing", "crossing"]] : []),
  ]);
}

/**
 * Signal strength over time, for each antenna. `blocked`, `crossing` and `reach`, which are times
 * that must be in sight, are in the same seconds as the points. Where the reader gives no RSSI,
 * each antenna has a row of dots.
 */
export function rssiPlot(given, { portal, blocked = [], crossing = null, reach = [] } = {}) {
  const series = dress(given, portal).sort((a, b) => (b.kind === "other") - (a.kind === "other"));
  const points = series.flatMap((one) => one.points);
  const times = [
    ...points.map(([time]) => time),
    ...reach,
    ...(crossing === null ? [] : [crossing]),
  ];
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const margin = Math.max(0.25, (last - first) * 0.03);
  const x = scale(first - margin, last + margin);
  const bands = blocked
    .map(([from, to]) => [Math.max(from, x.least), Math.min(to ?? x.most, x.most)])
    .filter(([from, to]) => from <= to);
  const strengths = points.map(([, strength]) => strength).filter((value) => value !== null);
  const { y, ticks } = strengths.length > 0 ? valueAxis(strengths, LEAST_RANGE_DB) : { ticks: [] };

  const spots = series.map((one, index) =>
    one.points.map(([time, strength]) => ({
      time,
      x: x(time),
      y: strength === null ? (100 * (index + 1)) / (series.length + 1) : y(strength),
      tell: () => [strength === null ? "read" : dbm(strength), one.label, `${measure(time)} s`],
    })),
  );
  const trace = ({ kind }, index) => [
    runsOf(spots[index], (spot) => spot.time, LONGEST_JOINED_GAP_SECONDS).map((run) =>
      path(
        run.map((spot) => [spot.x, spot.y]),
        `line ${kind}`,
      ),
    ),
    spots[index].map((spot) => dot(spot.x, spot.y, kind)),
  ];
  const seconds = multiples(roundStep(x.most - x.least, 6), x.least, x.most);
  return [
    chart({
      label: "Signal strength in dBm over time, by antenna",
      xTicks: seconds.map((time) => [x(time), `${measure(time)} s`]),
      yTicks: ticks.map((value, index) => [
        y(value),
        index === ticks.length - 1 ? dbm(value) : measure(value),
      ]),
      marks: [
        bands.map(([from, to]) => band(x(from), x(to), "beam")),
        crossing !== null && rule(x(crossing), "crossing"),
        series.map(trace),
      ],
      spots: spots.flat(),
    }),
    legendOf(series, bands.length > 0, crossing !== null),
  ];
}
