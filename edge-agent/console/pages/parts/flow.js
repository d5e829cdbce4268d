// The way from a read to a delivery, with what each stage dropped.

import { h } from "../dom.js";
import { count, sum, words } from "../format.js";

/** `counters` are how the names of a stage's own counters begin. */
function stagesOf(status, messages) {
  const total = (name) => status.counters[name] ?? 0;
  const delivered = sum(Object.values(status.uplinks).map((uplink) => uplink.delivered));
  // prettier-ignore
  return [
    ["Readers", total("pipeline.reads"), "reads", ["readers", "reader", "intake", "order"]],
    ["Cleaning", total("pipeline.cleaned_events"), "events", ["cleaning", "repair", "sensors"]],
    ["Rules", messages, "messages", ["pipeline", "rules", "tables", "outputs", "epcis"]],
    ["Store", total("store.messages"), "stored", ["store", "journal"]],
    ["Uplinks", delivered, "delivered", ["uplink"]],
  ].map(([name, amount, noun, counters]) => ({ name, amount, noun, counters }));
}

function dropsOf(stage, counters) {
  return Object.entries(counters).flatMap(([name, amount]) => {
    const [, owner, which, reason] = /^([^.]+)\.(?:(.*)\.)?dropped\.(.*)$/.exec(name) ?? [];
    if (!stage.counters.includes(owner)) return [];
    const label = which ? `${which}: ${words(reason)}` : words(reason);
    return h("li", { title: name }, h("span", label), h("b", `−${count(amount)}`));
  });
}

export const flow = (status, messages) =>
  h(
    "ol.flow",
    stagesOf(status, messages).map((stage) => {
      const drops = dropsOf(stage, status.counters);
      return h(
        "li",
        h("h3", stage.name),
        h("p", h("strong", count(stage.amount)), ` ${stage.noun}`),
        h("ul", drops.length > 0 ? drops : h("li", "nothing dropped")),
      );
    }),
  );
