// Axes and marks. Positions are percentages, so a chart fits any width without being redrawn.

import { h, svg } from "../dom.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** A function from a value to a percentage, which also knows its ends. */
export function scale(from, to) {
  const place = (value) => +((100 * (value - from)) / (to - from)).toFixed(2);
  return Object.assign(place, { least: Math.min(from, to), most: Math.max(from, to) });
}

/** 1, 2 or 5 times a power of ten, and about `range / parts`. */
export function roundStep(range, parts) {
  const power = 10 ** Math.floor(Math.log10(range / parts));
  return power * [1, 2, 5, 10].find((factor) => factor * power * 1.2 >= range / parts);
}

export function multiples(step, least, most) {
  const first = Math.ceil(least / step - 1e-6);
  const length = Math.floor(most / step + 1e-6) - first + 1;
  return Array.from({ length }, (_, index) => (first + index) * step + 0);
}

/** An upward scale with round ends, at least `leastRange` apart, and its ticks. */
export function valueAxis(values, leastRange) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const range = Math.max(most - least, leastRange);
  const spare = (range - (most - least)) / 2;
  const step = roundStep(range, 4);
  const y = scale(
    Math.ceil((most + spare) / step) * step,
    Math.floor((least - spare) / step) * step,
  );
  return { y, ticks: multiples(step, y.least, y.most) };
}

const at = (percent) => `${percent}%`;

export const dot = (x, y, kind) => svg("circle.dot", { cx: at(x), cy: at(y), r: 3, class: kind });
export const rule = (x, kind) => svg("line", { x1: at(x), x2: at(x), y2: "100%", class: kind });
export const band = (from, to, kind) =>
  svg("rect", { x: at(from), width: at(Math.max(0.3, to - from)), height: "100%", class: kind });

/** Through points that are pairs of percentages. */
export const path = (points, kind) =>
  svg(
    "svg.stretch",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
    svg("path", { d: `M${points.join("L")}`, class: kind }),
  );

/** Cuts `items` wherever two neighbours are further apart than `gap`. */
export function runsOf(items, position, gap) {
  const runs = [];
  items.forEach((item, index) => {
    if (index === 0 || position(item) - position(items[index - 1]) > gap) runs.push([]);
    runs.at(-1).push(item);
  });
  return runs;
}

function pointAt(event, spots) {
  const box = event.currentTarget.getBoundingClientRect();
  const placed = spots.map(({ x, y, tell }) => {
    const [left, top] = [box.left + (box.width * x) / 100, box.top + (box.height * y) / 100];
    return { left, top, tell, away: Math.hypot(left - event.clientX, (top - event.clientY) / 4) };
  });
  const [nearest] = placed.sort((one, other) => one.away - other.away);
  if (nearest) showTooltip(nearest.left, nearest.top, ...nearest.tell());
}

/** Ticks are pairs of a percentage and a label. A spot has `x`, `y`, and `tell()` for its tooltip. */
export const chart = ({ label, xTicks, yTicks, marks, spots }) =>
  h(
    "div.chart",
    svg(
      "svg",
      {
        role: "img",
        "aria-label": label,
        onpointermove: (event) => pointAt(event, spots),
        onpointerleave: hideTooltip,
      },
      yTicks.map(([y, text]) => [
        svg("line.grid", { x2: "100%", y1: at(y), y2: at(y) }),
        svg("text.y", { x: -8, y: at(y), dy: 4 }, text),
      ]),
      xTicks.map(([x, text]) => svg("text.x", { x: at(x), y: "100%", dy: 20 }, text)),
      marks,
    ),
  );

/** Pairs of a class and what it stands for. */
export const legend = (entries) =>
  h(
    "ul.legend",
    entries.map(([kind, text]) => h("li", h("i", { class: kind }), text)),
  );

export function sparkline(counts) {
  const [x, y] = [scale(0, counts.length - 1), scale(Math.max(1, ...counts) * 1.05, 0)];
  const points = counts.map((number, index) => [x(index), y(number)]);
  return svg(
    "svg.spark",
    { "aria-hidden": "true" },
    path([[0, 100], ...points, [100, 100]], "area"),
    path(points, "line"),
  );
}

/** A bar that is `share` full. */
export const meter = (share) =>
  svg("svg.meter", { "aria-hidden": "true" }, svg("rect", { width: at(100 * share) }));
