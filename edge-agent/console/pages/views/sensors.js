import { get } from "../api.js";
import { h } from "../dom.js";
import { ago, clock, date, measure, moment, plural, reading, sum, words } from "../format.js";
import { linkHere } from "../links.js";
import { chart, dot, multiples, path, rule, runsOf, scale, valueAxis } from "../parts/chart.js";
import { badge, banner, card, deviceNamed, empty, facts } from "../parts/layout.js";
import { heading, healthBadge, muted, pager, tabs } from "../parts/layout.js";

export const section = "Sensors";

const LIMIT = 12;
const ENOUGH_POINTS = 20;
const DAY = 86_400;
// What the agent calls each span, its name, and the seconds between ticks.
const SPANS = [
  ["10m", "10 min", 120],
  ["1h", "1 hour", 900],
  ["24h", "24 hours", DAY / 4],
  ["168h", "7 days", DAY * 2],
];
/** A silence of this many usual intervals breaks the line. */
const GAP = 4;

function timeTicks(x, endMs, step) {
  const localEnd = endMs / 1000 - new Date(endMs).getTimezoneOffset() * 60;
  return multiples(step, localEnd + x.least, localEnd).map((local) => {
    const time = endMs + (local - localEnd) * 1000;
    return [x(local - localEnd), step >= DAY ? date(time) : clock(time + 1).slice(0, 5)];
  });
}

function sensorChart(sensor, answer, tickStep) {
  const buckets = sensor.points.map(([time, mean, least, most, rejected]) => ({
    time,
    mean,
    least,
    most,
    rejected,
  }));
  const valued = buckets.filter(({ mean }) => mean !== null);
  if (valued.length === 0) return empty("No values in this time.");
  const extremes = valued.flatMap(({ least, most }) => [least, most]);
  const [lowest, highest] = [Math.min(...extremes), Math.max(...extremes)];
  const { y, ticks } = valueAxis(extremes, Math.max(Math.abs(highest), Math.abs(lowest)) / 50 || 1);
  const x = scale(-answer.span, 0);
  const endMs = Date.parse(answer.time);
  const gaps = valued.slice(1).map(({ time }, index) => time - valued[index].time);
  const usualGap = gaps.sort((a, b) => a - b)[gaps.length >> 1] ?? answer.step;
  const through = (run, field) => run.map((bucket) => [x(bucket.time), y(bucket[field])]);
  const trace = (run) => [
    path([...through(run, "most"), ...through(run, "least").reverse()], "area"),
    run.length > 1 ? path(through(run, "mean"), "line") : dot(...through(run, "mean")[0]),
  ];
  const show = (value) => reading(value, sensor.unit);
  const rejected = sum(buckets.map((bucket) => bucket.rejected));
  return h(
    "div.evidence",
    chart({
      label: `${sensor.name}, from ${show(lowest)} to ${show(highest)}`,
      xTicks: timeTicks(x, endMs, tickStep),
      yTicks: ticks.map((value) => [y(value), measure(value)]),
      marks: [
        buckets.map((bucket) => bucket.rejected > 0 && rule(x(bucket.time), "rejected")),
        runsOf(valued, (bucket) => bucket.time, GAP * usualGap).map(trace),
      ],
      spots: valued.map(({ time, mean, least, most }) => ({
        x: x(time),
        y: y(mean),
        tell: () => [
          show(mean),
          least < most && `${show(least)} to ${show(most)}`,
          moment(endMs + time * 1000),
        ],
      })),
    }),
    facts([
      ["Lowest", show(lowest)],
      ["Highest", show(highest)],
      ["Latest", ago(sensor.time)],
      ["Rejected", rejected > 0 && h("span.rejected", plural(rejected, "reading"))],
    ]),
  );
}

/** The shortest span that has enough to draw, or else the one that has the most. */
async function fittingSpan() {
  let best = { span: SPANS[0][0], points: 0 };
  for (const [span] of SPANS) {
    const { sensors } = await get("console/sensors", { span, limit: LIMIT });
    const points = Math.max(0, ...sensors.map((sensor) => sensor.points.length));
    if (points > best.points) best = { span, points };
    if (points >= ENOUGH_POINTS) break;
  }
  return best.span;
}

export async function render({ span: asked, offset }, { status, memory }) {
  memory.span ??= asked ?? (await fittingSpan());
  const { span } = memory;
  const answer = await get("console/sensors", { span, offset, limit: LIMIT });
  const [, , tickStep] = SPANS.find(([name]) => name === span) ?? SPANS[0];
  const sensorCard = (sensor) => {
    const device = deviceNamed(status, sensor.name);
    const doubt = sensor.quality !== "good" && badge(words(sensor.quality ?? ""));
    return card(
      [sensor.name, sensor.zone && muted(` in ${sensor.zone}`)],
      sensorChart(sensor, answer, tickStep),
      h(
        "span.group",
        device && device.state !== "up" ? healthBadge(device) : doubt,
        h("strong", reading(sensor.value, sensor.unit)),
      ),
    );
  };
  const spans = tabs(
    SPANS.map(([value, name]) => [name, linkHere({ span: value }), value === span]),
  );
  return [
    heading("Sensors", { note: plural(answer.total, "sensor"), beside: spans }),
    answer.full &&
      banner("warn", `The console charts only the first ${answer.total} sensors. Rules see all.`),
    answer.total > 0
      ? h("div.columns", answer.sensors.map(sensorCard))
      : h("section.card", empty("No sensor has been heard.")),
    pager(offset, LIMIT, answer.sensors.length, answer.total),
  ];
}
