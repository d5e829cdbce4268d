import { get } from "../api.js";
import { h } from "../dom.js";
import { count, plural, rate, since, sum } from "../format.js";
import { linkTo } from "../links.js";
import { alertList } from "../parts/alerts.js";
import { sparkline } from "../parts/chart.js";
import { perSecond, readerCard, sensorsTable, uplinksTable } from "../parts/devices.js";
import { flow } from "../parts/flow.js";
import { loadsTable } from "../parts/goods.js";
import { banner, card, deviceNamed, heading, muted, tile } from "../parts/layout.js";

export const section = "Overview";

const STATUSES_KEPT = 6;

function tiles({ reads, messages, raised_total: raised }, status) {
  const uplinks = Object.values(status.uplinks);
  const connected = uplinks.filter((uplink) => uplink.connected).length;
  const uplinksNote = `${connected} of ${plural(uplinks.length, "uplink")} connected`;
  const alerts = plural(status.counters["pipeline.alerts"] ?? 0, "alert");
  return h(
    "div.tiles",
    tile("Reads in", count(perSecond(reads)), "a second", sparkline(reads.last_minute)),
    tile(
      "Events out",
      rate(sum(messages.last_minute)),
      "a minute",
      sparkline(messages.last_minute),
    ),
    tile("Backlog", count(status.backlog), uplinks.length > 0 ? uplinksNote : "no uplinks"),
    tile("Raised alerts", count(raised), `${alerts} since the start`),
  );
}

export async function render(_, { status, memory }) {
  const overview = await get("console/overview");
  memory.statuses = [...(memory.statuses ?? []), status].slice(-STATUSES_KEPT);
  const { readers } = overview;
  const up = readers.filter(({ name }) => deviceNamed(status, name)?.state === "up").length;
  const allLoads = h("a", { href: linkTo("portals") }, "All loads");
  return [
    heading("Overview", {
      note: `${status.agent} · ${up} of ${plural(readers.length, "reader")} up · running for ${since(status.started)}`,
    }),
    h(
      "div",
      status.problems.length > 0 &&
        banner(
          "warn",
          status.problems.map((it) => h("span", it)),
        ),
    ),
    tiles(overview, status),
    card("Pipeline", flow(status, overview.messages.total), muted("since the start")),
    h(
      "div.columns",
      card("Recent loads", loadsTable(overview.loads), allLoads),
      card("Alerts", alertList(overview)),
    ),
    h("h2.section", "Readers and antennas"),
    h(
      "div.cards",
      readers.map((reader) => readerCard(reader, status)),
    ),
    h(
      "div.columns",
      card("Uplinks", uplinksTable(status, memory.statuses[0])),
      card("Sensors", sensorsTable(overview, status)),
    ),
  ];
}
