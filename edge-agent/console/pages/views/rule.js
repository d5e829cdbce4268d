import { get } from "../api.js";
import { h } from "../dom.js";
import { bytes, cost, count, plural } from "../format.js";
import { linkTo } from "../links.js";
import { rowsTable } from "../parts/goods.js";
import { card, heading, tile } from "../parts/layout.js";
import { sql } from "../parts/sql.js";

export const section = "Rules";

export async function render({ name }) {
  const rule = await get(`rules/${encodeURIComponent(name)}`);
  const each = rule.rows_in > 0 && rule.cost_seconds > 0 && cost(rule.cost_seconds / rule.rows_in);
  return [
    heading(rule.name, {
      back: [linkTo("rules"), "Rules"],
      note: rule.origin === "api" ? "Added through the API" : "From a rule file",
      beside: h("a.button", { href: linkTo("draft", { from: rule.name }) }, "Edit as a draft"),
    }),
    h(
      "div.tiles",
      tile("Events in", count(rule.rows_in), "past its first conditions"),
      tile("Matches", count(rule.rows_out), "rows that it gave"),
      tile(
        "Time taken",
        cost(rule.cost_seconds),
        each ? `about ${each} an event` : "too few events to tell",
      ),
      tile("State", bytes(rule.state_bytes), `${plural(rule.drops, "drop")} for want of memory`),
    ),
    card("Text", sql(rule.text)),
    card(
      "Recent output",
      rowsTable(rule.recent.toReversed(), "No rows since the last start or reload."),
    ),
    h("details.card", h("summary", "Plan"), h("pre", rule.plan)),
  ];
}
