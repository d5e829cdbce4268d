import { get } from "../api.js";
import { h } from "../dom.js";
import { bytes, cost, count, plural } from "../format.js";
import { linkTo } from "../links.js";
import { badge, banner, heading, table } from "../parts/layout.js";

export const section = "Rules";

const nameOf = (rule) =>
  h(
    "span.group",
    h("b", rule.name),
    rule.origin === "api" && badge("added by API", "info"),
    rule.drops > 0 && badge(plural(rule.drops, "drop"), "warn"),
  );

export async function render() {
  const { rules, set_aside: setAside } = await get("rules");
  const columns = [
    ["Rule", nameOf],
    ["Events in", (rule) => count(rule.rows_in), "number wide"],
    ["Matches", (rule) => count(rule.rows_out), "number"],
    ["Time taken", (rule) => cost(rule.cost_seconds), "number wide"],
    ["State", (rule) => bytes(rule.state_bytes), "number"],
  ];
  return [
    heading("Rules", {
      note: "In the order they run. Counts are since the last start or reload.",
      beside: h("a.button.primary", { href: linkTo("draft") }, "Try a draft"),
    }),
    setAside.map((rule) => banner("warn", h("b", `${rule.name} does not run`), rule.error)),
    h(
      "section.card",
      table(columns, rules, {
        link: ({ name }) => linkTo("rule", { name }),
        whenEmpty: "The site has no rules.",
      }),
    ),
  ];
}
