// Headings, cards, tables and the like. A tone is "good", "warn", "bad", "info" or "plain".

import { h } from "../dom.js";
import { count } from "../format.js";
import { linkHere } from "../links.js";

export const badge = (text, tone = "plain") => h("span.badge", { class: tone }, text);
export const banner = (tone, ...content) => h("div.banner", { class: tone }, content);
export const empty = (text) => h("p.empty", text);
export const muted = (...content) => h("span.muted", content);

/** `back` is the address and the name of the page above this one. */
export const heading = (title, { note, back, beside } = {}) =>
  h(
    "header.heading",
    h("div", back && h("a.back", { href: back[0] }, back[1]), h("h1", title), note && h("p", note)),
    beside,
  );

export const card = (title, content, beside) =>
  h("section.card", h("header", h("h2", title), beside), content);

export const tile = (label, value, note, extra) =>
  h("section.card.tile", h("h2", label), h("strong", value), h("p", note), extra);

/** Pairs of a name and a value. Those without a value are left out. */
export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs
      .filter(([, value]) => (value ?? false) !== false)
      .map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );

/** Links of which one is chosen: each a name, an address and whether it is. */
export const tabs = (choices) =>
  h(
    "nav.tabs",
    choices.map(([name, href, chosen]) => h("a", { href, "aria-current": chosen && "true" }, name)),
  );

/**
 * A column is its title, a function from a row to its cell, and optionally its classes: "number",
 * or "wide" for one that a phone leaves out. With `link`, the whole row leads somewhere.
 */
export function table(columns, rows, { link, isChosen, whenEmpty } = {}) {
  if (rows.length === 0) return empty(whenEmpty);
  const line = (row) => {
    const href = link?.(row);
    const cells = columns.map(([, cell, kind], index) =>
      h("td", { class: kind }, href && index === 0 ? h("a.row", { href }, cell(row)) : cell(row)),
    );
    return h("tr", { "aria-current": isChosen?.(row) && "true" }, cells);
  };
  const titles = columns.map(([title, , kind]) => h("th", { class: kind, scope: "col" }, title));
  return h("div.scroll", h("table", h("thead", h("tr", titles)), h("tbody", rows.map(line))));
}

/** `previous` and `next` are the parameters that lead to those pages. */
export function pagerBy({ offset, shown, total, previous, next }) {
  if (shown >= total) return null;
  const step = (name, changes, possible) =>
    h("a.button", possible ? { href: linkHere(changes) } : { "aria-disabled": "true" }, name);
  return h(
    "footer.pager",
    muted(shown > 0 && `${count(offset + 1)}–${count(offset + shown)} of `, count(total)),
    step("Previous", previous, offset > 0),
    step("Next", next, offset + shown < total),
  );
}

export function pager(offsetText, limit, shown, total) {
  const offset = Number(offsetText ?? 0);
  const previous = { offset: offset > limit ? offset - limit : null };
  return pagerBy({ offset, shown, total, previous, next: { offset: offset + limit } });
}

const HEALTH_TONES = new Map([
  ["up", "good"],
  ["down", "bad"],
]);

/** For an entry of the status message's `devices`, or for the lack of one. */
export const healthBadge = (device) =>
  device ? badge(device.state, HEALTH_TONES.get(device.state) ?? "warn") : badge("waiting");

export const deviceNamed = (status, name) =>
  Object.hasOwn(status.devices, name) ? status.devices[name] : null;
