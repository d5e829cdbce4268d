import { get, unlessGone } from "../api.js";
import { h } from "../dom.js";
import { count, moment, percent, plural } from "../format.js";
import { linkHere, linkTo } from "../links.js";
import { directionBadge, loadMarks, tagCell, tagLink, tagName } from "../parts/goods.js";
import { banner, card, empty, heading, pager, table, tabs } from "../parts/layout.js";
import { evidence, reasonFor, verdictBadge } from "../parts/verdict.js";

export const section = "Portals";

const LIMIT = 50;
const GONE =
  "Its reads are no longer kept: they last only until newer ones need the room, or the agent stops.";

async function why(tag) {
  if (!tag) return h("section.card", empty("Choose a tag to see its signal."));
  const { epc, verdict, verdict_id: id } = tag;
  const found = id && (await get("console/verdict", { id, epc }).catch(unlessGone));
  const inferred = verdict === "inferred";
  const withoutReads = h(
    "div.evidence",
    banner("plain", h("b", reasonFor(verdict)), !inferred && GONE),
  );
  const counted = verdict === "pass" || inferred;
  return card(
    `Why was this tag ${counted ? "counted" : "left out"}?`,
    found ? evidence(found) : withoutReads,
    h("a", { href: tagLink(tag), title: "All about this tag" }, h("code", tagName(tag))),
  );
}

export async function render({ id, epc, show, offset }) {
  const load = await get(`console/loads/${encodeURIComponent(id)}`, { offset, limit: LIMIT });
  const showsCounted = show !== "left-out";
  const counted = load.count + load.inferred;
  const [rows, total] = showsCounted ? [load.tags, counted] : [load.left_out, load.left_out_total];
  const chosen = rows.find((row) => row.epc === epc) ?? rows[0];

  const list = table(
    [
      ["Tag", tagCell],
      showsCounted
        ? [
            "Reads",
            (row) => (row.verdict === "pass" ? row.reads : verdictBadge(row.verdict)),
            "number",
          ]
        : ["Verdict", (row) => verdictBadge(row.verdict), "number"],
    ],
    rows,
    {
      link: (row) => linkHere({ epc: row.epc }),
      isChosen: (row) => row === chosen,
      whenEmpty: "No verdict on another tag is kept from that time.",
    },
  );
  const tab = (name, value) => [name, linkTo("load", { id, show: value }), showsCounted === !value];
  const choices = tabs([
    tab(`Counted ${count(counted)}`, null),
    tab(`Left out ${count(load.left_out_total)}`, "left-out"),
  ]);
  return [
    heading(
      h(
        "span.group",
        `${plural(load.count, "tag")} at ${load.portal}`,
        directionBadge(load.direction),
        loadMarks(load),
      ),
      {
        back: [linkTo("portals"), "Portals"],
        note: `${moment(load.end)} · ${percent(load.confidence)} sure that the list is exact · load ${load.id}`,
      },
    ),
    h(
      "div.split",
      card("Tags", [list, pager(offset, LIMIT, rows.length, total)], choices),
      await why(chosen),
    ),
  ];
}

/** On a phone the plot is above the list, and may be out of sight. */
export function onShown({ epc }) {
  if (epc) document.querySelector(".split > :last-child").scrollIntoView({ block: "nearest" });
}
