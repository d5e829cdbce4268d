// How tags, loads and rows of any stream are listed.

import { h } from "../dom.js";
import { ago, count, moment, NOTHING, percent } from "../format.js";
import { linkTo } from "../links.js";
import { badge, muted, table } from "./layout.js";

const MOST_ITEMS_IN_A_CELL = 3;

/** Such as "sgtin:0614141.812345.6789", or the hex of a tag that is no GS1 EPC. */
export function tagName({ epc, uri }) {
  return uri?.startsWith("urn:epc:id:") ? uri.slice("urn:epc:id:".length) : epc;
}

export const tagCell = (tag) => h("code", { title: tag.epc }, tagName(tag));
export const tagLink = ({ epc }) => linkTo("tag", { epc });
export const timeCell = (time) => h("time", { datetime: time, title: time }, moment(time));
export const directionBadge = (direction) => direction && badge(direction, `way ${direction}`);

export const loadMarks = (load) => [
  load.partial && badge("partial", "warn"),
  load.uncertain && badge("uncertain", "warn"),
];

export const loadsTable = (loads) =>
  table(
    [
      ["Time", (load) => timeCell(load.end)],
      [
        "Portal",
        (load) => h("span.group", load.portal, directionBadge(load.direction), loadMarks(load)),
      ],
      [
        "Tags",
        (load) => [count(load.count), load.inferred > 0 && muted(` + ${count(load.inferred)}`)],
        "number",
      ],
      ["Confidence", (load) => percent(load.confidence), "number wide"],
    ],
    loads,
    {
      link: (load) => linkTo("load", { id: load.id }),
      whenEmpty: "Nothing has gone through yet.",
    },
  );

export function lastRead({ basis, last_read: time }) {
  if (basis === "read") return ago(time);
  return badge(basis === "placed" ? "put here by a portal" : "inferred from its packing", "info");
}

export function valueText(value) {
  if (value === null || value === undefined) return NOTHING;
  if (!Array.isArray(value)) return typeof value === "object" ? JSON.stringify(value) : `${value}`;
  const more = value.length - MOST_ITEMS_IN_A_CELL;
  const shown = value.slice(0, MOST_ITEMS_IN_A_CELL).map(valueText).join(", ");
  return more > 0 ? `${shown} and ${count(more)} more` : shown;
}

/** Lines of a recording, with a column for each field. */
export function rowsTable(rows, whenEmpty) {
  const names = new Set(rows.flatMap(Object.keys));
  for (const implied of ["stream", "time", "start", "end"]) names.delete(implied);
  if (!rows.some((row) => row.uncertain)) names.delete("uncertain");
  const columns = [...names].map((name) => [
    name,
    (row) => h("code", valueText(row[name])),
    "value",
  ]);
  return table([["Time", (row) => timeCell(row.time)], ...columns], rows, { whenEmpty });
}
