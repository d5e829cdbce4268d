import { get } from "../api.js";
import { h } from "../dom.js";
import { ago, count, plural } from "../format.js";
import { linkHere, linkTo } from "../links.js";
import { directionBadge, loadsTable, tagCell, timeCell } from "../parts/goods.js";
import { badge, card, deviceNamed, empty, heading, muted } from "../parts/layout.js";
import { pager, table, tabs } from "../parts/layout.js";
import { verdictBadge } from "../parts/verdict.js";

export const section = "Portals";

const LIMIT = 25;

function portalCard({ name, antennas, trigger, blocked, last_load: last }, chosen, status) {
  const isDown = (source) => deviceNamed(status, source)?.state === "down";
  const down = antennas.filter((it) => isDown(it.name) || isDown(it.name.replace(/:\d+$/, "")));
  const href = linkHere({ portal: name === chosen ? null : name, offset: null });
  return h(
    "a.card.choice",
    { href, "aria-current": name === chosen && "true" },
    h(
      "span.group",
      h("b", name),
      down.length > 0 && badge(`${down.length} down`, "bad"),
      blocked && badge("blocked", "info"),
    ),
    h(
      "span.group",
      last
        ? [plural(last.count, "tag"), directionBadge(last.direction), muted(ago(last.end))]
        : muted("No loads yet"),
    ),
    h("small", plural(antennas.length, "antenna"), trigger && " and a trigger"),
  );
}

async function loads(portal, offset) {
  const page = await get("console/loads", { portal, offset, limit: LIMIT });
  return [loadsTable(page.loads), pager(offset, LIMIT, page.loads.length, page.total)];
}

async function leftOut(portal, offset) {
  const page = await get("console/left-out", { portal, offset, limit: LIMIT });
  const columns = [
    ["Tag", tagCell],
    ["Verdict", (row) => verdictBadge(row.verdict)],
    ["Portal", (row) => row.portal, "wide"],
    ["Time", (row) => timeCell(row.end), "wide"],
    ["Reads", (row) => count(row.reads), "number wide"],
  ];
  return [
    table(columns, page.verdicts, {
      link: (row) => linkTo("tag", { epc: row.epc, verdict: row.verdict_id }),
      whenEmpty: "No tag has been left out since the agent started.",
    }),
    pager(offset, LIMIT, page.verdicts.length, page.total),
  ];
}

export async function render({ portal, show, offset }, { status }) {
  const showsLoads = show !== "left-out";
  const [{ portals }, list] = await Promise.all([
    get("console/portals"),
    (showsLoads ? loads : leftOut)(portal, offset),
  ]);
  if (portals.length === 0) {
    return [heading("Portals"), h("section.card", empty("The site file has no [portals]."))];
  }
  const choices = tabs([
    ["Loads", linkHere({ show: null, offset: null }), showsLoads],
    ["Left out", linkHere({ show: "left-out", offset: null }), !showsLoads],
  ]);
  return [
    heading("Portals", { note: "Open a load, then a tag, to see why it was counted." }),
    h(
      "div.choices",
      portals.map((one) => portalCard(one, portal, status)),
    ),
    card(portal ? `Recently at ${portal}` : "Recently, at all portals", list, choices),
  ];
}
