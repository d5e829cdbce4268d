import { get, unlessGone } from "../api.js";
import { h } from "../dom.js";
import { count, duration, moment, secondsBetween } from "../format.js";
import { linkHere, linkTo } from "../links.js";
import { lastRead, tagName, timeCell } from "../parts/goods.js";
import { badge, card, empty, facts, heading, muted, table } from "../parts/layout.js";
import { rssiPlot } from "../parts/rssi-plot.js";
import { evidence, verdictBadge } from "../parts/verdict.js";

export const section = "Zones";

const SAME_MOVE_SECONDS = 15;

const zoneLink = (zone) => h("a", { href: linkTo("zones", { zone }) }, zone);

function step(event) {
  if (event.stream === "arrival") return ["Arrived in ", zoneLink(event.zone)];
  if (event.stream === "departure") {
    const stay = duration(secondsBetween(event.start, event.end));
    return ["Left ", zoneLink(event.zone), muted(` after ${stay}`)];
  }
  const href = linkTo("load", { id: event.load_id, epc: event.epc });
  const portal = event.load_id ? h("a", { href }, event.portal) : event.portal;
  return [event.direction ? `Went ${event.direction} by ` : "Went through ", portal];
}

/** The journal is searched when the page opens or the tag has moved, not at every refresh. */
async function history(tag, { memory, refresh }) {
  const state = JSON.stringify([
    tag.presence?.zone,
    tag.presence?.since,
    tag.verdicts[0]?.verdict_id,
  ]);
  // A move reaches the journal a moment after it is seen, so the next refresh looks again.
  if (state !== memory.state) Object.assign(memory, { state, looksLeft: 2 });
  if (memory.looksLeft > 0) {
    memory.history = await get("console/history", { epc: tag.epc });
    memory.looksLeft -= 1;
  }
  const { events, before } = memory.history;
  const lookFurther = async () => {
    const earlier = await get("console/history", { epc: tag.epc, before });
    memory.history = { events: [...events, ...earlier.events], before: earlier.before };
    memory.looksLeft = 0;
    refresh();
  };
  const item = (event) =>
    h(
      "li",
      { class: event.stream },
      h(
        "span.group",
        h("span", step(event)),
        event.inferred && badge("inferred", "info"),
        event.uncertain && badge("uncertain", "warn"),
      ),
      timeCell(event.end),
    );
  return card("History", [
    events.length > 0
      ? h("ol.timeline", events.map(item))
      : empty("No move of it is in the journal."),
    before &&
      h(
        "footer.pager",
        muted(`Back to ${moment(before)}`),
        h("button", { onclick: lookFurther }, "Look further back"),
      ),
  ]);
}

/** A tag that goes through one door is left out at the next, which is the lesser news. */
function latestNews(all) {
  const isFresh = ({ end }) => secondsBetween(end, all[0].end) < SAME_MOVE_SECONDS;
  return all.find((one) => one.verdict === "pass" && isFresh(one)) ?? all[0];
}

async function verdicts(tag, chosenId, memory) {
  memory.firstShown ??= latestNews(tag.verdicts)?.verdict_id;
  const id = chosenId ?? memory.firstShown;
  if (!id) return null;
  const found = await get("console/verdict", { id, epc: tag.epc }).catch(unlessGone);
  const columns = [
    ["Time", (row) => timeCell(row.end)],
    ["Portal", (row) => row.portal],
    ["Verdict", (row) => verdictBadge(row.verdict)],
    ["Reads", (row) => count(row.reads), "number wide"],
  ];
  const list = table(columns, tag.verdicts, {
    link: (row) => linkHere({ verdict: row.verdict_id }),
    isChosen: (row) => row.verdict_id === Number(id),
    whenEmpty: "None is kept.",
  });
  return h(
    "div.split",
    card("Verdicts", list),
    found
      ? card(
          `Why was this tag ${found.verdict === "pass" ? "counted" : "left out"}?`,
          evidence(found),
        )
      : h("section.card", empty("The reads behind this verdict are no longer kept.")),
  );
}

function spellings({ spellings: all }) {
  const code = (text) => text && h("code.whole", text);
  return h(
    "div.spellings",
    facts([
      ["Hex", code(all.hex)],
      ["Pure identity", code(all.uri)],
      ["Tag URI", code(all.tag_uri)],
      ["Digital Link", code(all.digital_link)],
      ["Element string", code(all.element_string)],
    ]),
  );
}

export async function render({ epc, verdict }, context) {
  const tag = await get("console/tag", { epc });
  const { presence, series } = tag;
  const [why, past] = await Promise.all([
    verdicts(tag, verdict, context.memory),
    history(tag, context),
  ]);
  const note = presence
    ? [
        "In ",
        zoneLink(presence.zone),
        ` since ${moment(presence.since)} · `,
        presence.basis === "read" && "read ",
        lastRead(presence),
      ]
    : "In no zone now";
  return [
    heading(h("code", tagName(tag)), { note }),
    why,
    h("div.columns", past, card("Spellings", spellings(tag))),
    card(
      "Latest reads",
      series.length > 0
        ? h("div.evidence", rssiPlot(series))
        : empty("None is kept from the last two minutes."),
      muted("seconds before now"),
    ),
  ];
}
