import { get } from "../api.js";
import { h } from "../dom.js";
import { NOTHING, plural } from "../format.js";
import { tagCell, tagLink } from "../parts/goods.js";
import { card, heading, muted, table } from "../parts/layout.js";

export const section = "Zones";
export const isStill = true;

export async function render({ q = "" }, { memory }) {
  const { tag, why_not: whyNot, matches, more } = await get("console/search", { q });
  memory.only = matches.length === 0 ? tag : matches.length === 1 && !tag && matches[0];
  if (memory.only) return [];
  const columns = [
    ["Tag", tagCell],
    ["EPC", (row) => h("code.muted", row.epc), "wide"],
    ["Zone", (row) => row.zone ?? NOTHING],
  ];
  const whenEmpty = `No tag in a zone or a recent load has that in it, and it is no whole EPC: ${whyNot}`;
  return [
    heading("Search", { note: ["Tags with ", h("code", q)] }),
    card(
      more ? `The first ${matches.length} tags` : plural(matches.length, "tag"),
      table(columns, matches, { link: tagLink, whenEmpty }),
      tag && h("a", { href: tagLink(tag) }, "Take it as a whole EPC"),
    ),
    more && muted("Type more of it to find fewer."),
  ];
}

export function onShown(_, { only }) {
  if (only) location.replace(tagLink(only));
}
