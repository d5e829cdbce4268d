// Why a portal counted a tag, or did not.

import { h } from "../dom.js";
import { clock, count, dbm, measure, moment, percent, plural, secondsBetween } from "../format.js";
import { linkTo } from "../links.js";
import { badge, banner, facts } from "./layout.js";
import { rssiPlot } from "./rssi-plot.js";

// prettier-ignore
const VERDICTS = new Map([
  ["pass", ["Counted", "It was heard together with a load that went through."]],
  ["inferred", ["Inferred", "It was not read as part of the load, but is packed with tags that were."]],
  ["parked", ["Parked", "It stayed where it was: its signal did not rise and fall as that of a passing tag does."]],
  ["turned_back", ["Turned back", "It came near, and left on the side that it came from."]],
  ["faint", ["Faint", "It never came near enough, and did not keep company with a load."]],
  ["other_portal", ["Other portal", "Another portal heard it, or its load, better at the same time."]],
  ["no_trigger", ["No trigger", "It seemed to go through, but the trigger saw nothing, or only another load. If this is frequent, check the photocell."]],
  ["repeat", ["Repeat", "It was still being heard from a pass that had already been reported."]],
  ["flood", ["Flood", "It was one of very many tags that were each read only once."]],
]);
/** A portal looks this far for a window. */
const FURTHEST_SECONDS = 15;
const TONES = { pass: "good", inferred: "info", no_trigger: "warn", flood: "warn" };

const toneOf = (verdict) => TONES[verdict] ?? "plain";
export const reasonFor = (verdict) => VERDICTS.get(verdict)?.[1] ?? "";
export const verdictBadge = (verdict) =>
  badge(VERDICTS.get(verdict)?.[0] ?? verdict, toneOf(verdict));

/** The strongest read of these series, with its series; or nothing, without RSSI. */
function peakOf(series) {
  const reads = series.flatMap((one) => one.points.map(([time, level]) => ({ time, level, one })));
  return reads.filter(({ level }) => level !== null).sort((a, b) => b.level - a.level)[0];
}

function reasonOf({ verdict, bench, pass }) {
  if (verdict !== "pass") return reasonFor(verdict);
  if (bench) return "It was put on the bench while this load was open.";
  if (!pass?.direction) return reasonFor(verdict);
  const way = pass.direction === "in" ? "outside to inside" : "inside to outside";
  return `It was heard with a load whose signal moved from ${way}.`;
}

/** What the plot shows, in words. These are observations, not the portal's whole reckoning. */
function observationsOn({ series, portal }) {
  const own = series.filter((one) => one.portal === portal);
  const [inside, outside] = ["inside", "outside"].map((side) =>
    peakOf(own.filter((one) => one.side === side)),
  );
  const notes = [];
  if (inside && outside) {
    const [early, late] = [inside, outside].sort((a, b) => a.time - b.time);
    const later = measure(+(late.time - early.time).toFixed(1));
    notes.push(
      `Its own signal peaked ${early.one.side} at ${dbm(early.level)}, ` +
        `and ${later} s later ${late.one.side} at ${dbm(late.level)}.`,
    );
  } else if (inside || outside) {
    notes.push(`Only the ${(inside ?? outside).one.side} antennas heard it.`);
  }
  const rival = peakOf(series.filter((one) => one.portal !== portal));
  if (rival) notes.push(`At ${rival.one.portal} it reached ${dbm(rival.level)}.`);
  return notes.join(" ");
}

function triggerOf({ trigger, blocked }) {
  if (!trigger) return "none";
  return blocked.length > 0 ? trigger : `${trigger}, not blocked`;
}

/** The ends of its load's trigger window, or else the nearest edge of any window. */
function windowOf({ blocked, load, start, end }) {
  const edges = blocked.flat().filter((edge) => edge !== null);
  const nearest = (time) => {
    const away = (edge) => Math.abs(edge - secondsBetween(start, time));
    return edges.toSorted((one, other) => away(one) - away(other)).slice(0, 1);
  };
  const wanted = (load ? [load.start, load.end] : [end]).flatMap(nearest);
  const length = secondsBetween(start, end);
  return wanted.filter((edge) => edge > -FURTHEST_SECONDS && edge < length + FURTHEST_SECONDS);
}

/** For an answer of `console/verdict`. */
export function evidence(found) {
  const { verdict, portal, series, pass, load_id: loadId } = found;
  const peak = peakOf(series.filter((one) => one.portal === portal));
  const crossing = pass && !found.bench ? secondsBetween(found.start, pass.crossing) : null;
  const loadLink = linkTo("load", { id: loadId, epc: found.epc });
  return h(
    "div.evidence",
    banner(
      toneOf(verdict),
      h("b", verdictBadge(verdict), " ", reasonOf(found)),
      h("span", observationsOn(found)),
    ),
    series.length > 0 &&
      rssiPlot(series, { portal, blocked: found.blocked, crossing, reach: windowOf(found) }),
    facts([
      ["Portal", h("a", { href: linkTo("portals", { portal }) }, portal)],
      ["Direction", pass?.direction],
      ["Confidence", pass && percent(pass.confidence)],
      ["Reads", count(found.reads)],
      ["Strongest", peak && dbm(peak.level)],
      ["Trigger", triggerOf(found)],
      ["Heard from (0 s)", moment(found.start)],
      ["Decided", clock(found.decided)],
      ["Load", found.load && h("a", { href: loadLink }, plural(found.load.count, "tag"))],
    ]),
  );
}
