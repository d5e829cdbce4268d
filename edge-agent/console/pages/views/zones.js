import { get } from "../api.js";
import { h } from "../dom.js";
import { count, plural, sum } from "../format.js";
import { linkTo } from "../links.js";
import { meter } from "../parts/chart.js";
import { lastRead, tagCell, tagLink, timeCell } from "../parts/goods.js";
import { card, empty, heading, muted, pagerBy, table } from "../parts/layout.js";

export const section = "Zones";

async function tagsIn(zone, after, before) {
  const path = `console/zones/${encodeURIComponent(zone)}`;
  const { tags, total, offset } = await get(path, { after, before });
  const columns = [
    ["Tag", tagCell],
    ["EPC", (tag) => h("code.muted", tag.epc), "wide"],
    ["Here since", (tag) => timeCell(tag.since)],
    ["Last read", lastRead, "wide"],
  ];
  return card(
    `In ${zone}`,
    [
      table(columns, tags, { link: tagLink, whenEmpty: "No tags." }),
      pagerBy({
        offset,
        total,
        shown: tags.length,
        previous: { zone, after: null, before: tags[0]?.epc },
        next: { zone, after: tags.at(-1)?.epc, before: null },
      }),
    ],
    muted(plural(total, "tag")),
  );
}

export async function render({ zone, after, before }, { memory }) {
  const { zones } = await get("console/zones");
  if (zones.length === 0) {
    return [heading("Zones"), h("section.card", empty("The site file has no [zones]."))];
  }
  memory.zone ??= zone ?? (zones.find(({ tags }) => tags > 0) ?? zones[0]).name;
  const counts = zones.map(({ tags }) => tags);
  const fullest = Math.max(1, ...counts);
  const choice = ({ name, tags }) =>
    h(
      "a.card.choice",
      { href: linkTo("zones", { zone: name }), "aria-current": name === memory.zone && "true" },
      h("b", name),
      h("span", h("strong", count(tags)), muted(tags === 1 ? " tag" : " tags")),
      meter(tags / fullest),
    );
  return [
    heading("Zones", { note: `${plural(sum(counts), "tag")} in ${plural(zones.length, "zone")}` }),
    h("div.choices", zones.map(choice)),
    await tagsIn(memory.zone, after, before),
  ];
}
