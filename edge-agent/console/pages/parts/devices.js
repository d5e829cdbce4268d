// The health and the rates of readers, sensors and uplinks.

import { h } from "../dom.js";
import { ago, count, dbm, NOTHING, rate, reading, secondsBetween, sum } from "../format.js";
import { linkTo } from "../links.js";
import { sparkline } from "./chart.js";
import { badge, card, deviceNamed, empty, healthBadge, muted, table } from "./layout.js";

const SECONDS_OF_A_RATE = 5;

export const perSecond = ({ last_minute: counts }) =>
  sum(counts.slice(-SECONDS_OF_A_RATE)) / SECONDS_OF_A_RATE;

const reasonOf = (device) => device && device.state !== "up" && device.reason;

function antennaRow(antenna, status) {
  const device = deviceNamed(status, antenna.name);
  const place = [antenna.portal, antenna.side, antenna.zone].filter(Boolean).join(" ");
  const heard = antenna.last_read ? `Last read ${ago(antenna.last_read)}` : "No reads yet";
  return h(
    "li",
    { title: `${heard}; ${count(antenna.reads.total)} in all` },
    h("b", antenna.name.slice(antenna.name.lastIndexOf(":") + 1)),
    h("span", place || muted("unassigned")),
    device && device.state !== "up"
      ? h("span", { title: device.reason }, healthBadge(device))
      : sparkline(antenna.reads.last_minute),
    h("span.number", `${rate(perSecond(antenna.reads))}/s`),
    h("span.number.muted", dbm(antenna.rssi)),
  );
}

export function readerCard(reader, status) {
  const device = deviceNamed(status, reader.name);
  const total = sum(reader.antennas.map((antenna) => perSecond(antenna.reads)));
  const rows = reader.antennas.map((antenna) => antennaRow(antenna, status));
  return card(
    reader.name,
    [
      reasonOf(device) && h("p.reason", device.reason),
      rows.length > 0 ? h("ul.antennas", rows) : empty("No antenna has read a tag."),
    ],
    h("span.group", muted(`${rate(total)} reads/s`), healthBadge(device)),
  );
}

/** Devices that are neither readers nor antennas are sensors, which may never have been heard. */
export function sensorsTable({ sensors, readers }, status) {
  const known = new Set([...sensors, ...readers].map(({ name }) => name));
  const unheard = Object.keys(status.devices)
    .filter((name) => !known.has(name) && !known.has(name.replace(/:\d+$/, "")))
    .map((name) => ({ name, value: null }));
  const state = ({ name }) => {
    const device = deviceNamed(status, name) ?? { state: "up" };
    return h("span.group", healthBadge(device), reasonOf(device) && muted(device.reason));
  };
  return table(
    [
      ["Sensor", (sensor) => sensor.name],
      ["State", state],
      ["Value", (sensor) => reading(sensor.value, sensor.unit), "number"],
      ["Rate", (sensor) => `${count(sum(sensor.samples?.last_minute ?? []))}/min`, "number wide"],
    ],
    [...sensors, ...unheard],
    { link: () => linkTo("sensors"), whenEmpty: "No sensor has been heard." },
  );
}

/** Their rates are since `earlier`, which is another status message. */
export function uplinksTable(status, earlier) {
  const seconds = secondsBetween(earlier.time, status.time);
  const pace = ({ name, delivered }) => {
    const more = delivered - earlier.uplinks[name]?.delivered;
    return seconds > 0 && more >= 0 ? `${rate(more / seconds)}/s` : NOTHING;
  };
  const state = (uplink) =>
    h(
      "span.group",
      uplink.connected ? badge("connected", "good") : badge("down", "bad"),
      !uplink.connected && muted(uplink.last_error),
    );
  return table(
    [
      ["Uplink", (uplink) => [uplink.name, " ", muted(uplink.type)]],
      ["State", state],
      ["Waiting", (uplink) => count(uplink.backlog), "number"],
      ["Delivered", (uplink) => count(uplink.delivered), "number wide"],
      ["Rate", pace, "number wide"],
    ],
    Object.entries(status.uplinks).map(([name, uplink]) => ({ ...uplink, name })),
    { whenEmpty: "The site has no uplink, so messages are printed." },
  );
}
