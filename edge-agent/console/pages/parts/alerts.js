import { h } from "../dom.js";
import { count } from "../format.js";
import { linkTo } from "../links.js";
import { timeCell, valueText } from "./goods.js";
import { badge, empty, muted } from "./layout.js";

const TONES = new Map([
  ["critical", "bad"],
  ["error", "bad"],
  ["warning", "warn"],
]);

function item(alert, isStanding) {
  const cleared = alert.state === "cleared";
  const row = Object.entries(alert.data).map(([name, value]) => `${name} ${valueText(value)}`);
  return h(
    "li",
    { class: isStanding && "standing" },
    h(
      "div",
      h("span.text", alert.message ?? row.join(", ")),
      h(
        "small.group",
        h("a", { href: linkTo("rule", { name: alert.rule }) }, alert.rule),
        alert.key && muted(alert.key),
        muted(isStanding && "raised since ", timeCell(alert.time)),
        alert.uncertain && badge("uncertain"),
      ),
    ),
    cleared ? badge("cleared", "good") : badge(alert.severity, TONES.get(alert.severity) ?? "info"),
  );
}

/** Those that stand raised, and then the latest of the rest. */
export function alertList({ raised, raised_total: total, alerts }) {
  const past = alerts.filter((alert) => alert.state !== "raised");
  if (total + past.length === 0) return empty("No alerts since the agent started.");
  const standing = raised.toSorted((one, other) => other.time.localeCompare(one.time));
  return h(
    "ul.alerts",
    standing.map((alert) => item(alert, true)),
    total > raised.length && h("li", muted(`and ${count(total - raised.length)} more are raised`)),
    past.map((alert) => item(alert, false)),
  );
}
