// Numbers and times as people read them. Times are in the browser's zone.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const brief = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const precise = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });
const timeOfDay = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const day = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });

export const NOTHING = "–";

// A gateway's clock may be far from the laptop's, so "ago" counts by the agent's.
let agentAheadMs = 0;
export const setAgentTime = (time) => (agentAheadMs = Date.parse(time) - Date.now());
const now = () => new Date(Date.now() + agentAheadMs);

export const count = (number) => whole.format(number);
export const rate = (number) => (number >= 10 ? whole.format(number) : +number.toFixed(1));
export const measure = (number) => precise.format(number).replace("-", "−");
export const dbm = (number) => (number === null ? NOTHING : `${measure(Math.round(number))} dBm`);
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const words = (name) => name.replaceAll("_", " ");
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Rounded down, so that only certainty shows as 100%. */
export const percent = (share) =>
  share === null ? NOTHING : `${Math.floor(Math.round(share * 1e4) / 10) / 10}%`;

/** Each of `units` is a thousand of the one before, and the first is `least`. */
function scaled(number, least, units) {
  const step = Math.max(
    0,
    units.findLastIndex((_, at) => number >= least * 1000 ** at),
  );
  return `${brief.format(number / least / 1000 ** step)} ${units[step]}`;
}

export const bytes = (number) => scaled(number, 1, ["B", "kB", "MB", "GB"]);
/** It is estimated from a sample, so zero means that there is none yet. */
export const cost = (seconds) =>
  seconds > 0 ? scaled(seconds, 1e-9, ["ns", "µs", "ms", "s"]) : NOTHING;

export function duration(seconds) {
  const [minutes, hours, days] = [60, 3600, 86400].map((size) => Math.floor(seconds / size));
  if (minutes === 0) return `${Math.floor(seconds)} s`;
  if (hours === 0) return `${minutes} min`;
  return days < 2 ? `${hours} h ${minutes % 60} min` : `${days} days`;
}

export const secondsBetween = (start, end) => (new Date(end) - new Date(start)) / 1000;
export const since = (time) => duration(Math.max(0, secondsBetween(time, now())));
export const ago = (time) => (secondsBetween(time, now()) < 3 ? "just now" : `${since(time)} ago`);
export const clock = (time) => timeOfDay.format(new Date(time));
export const date = (time) => day.format(new Date(time));

/** With its date, unless that is today. */
export function moment(time) {
  const isToday = new Date(time).toDateString() === now().toDateString();
  return isToday ? clock(time) : `${date(time)} ${clock(time)}`;
}

const UNITS = new Map([
  ["CEL", "°C"],
  ["FAH", "°F"],
  ["KEL", "K"],
  ["P1", "%"],
  ["KGM", "kg"],
  ["PAL", "Pa"],
  ["VLT", "V"],
]);
export const unit = (code) => UNITS.get(code) ?? code ?? "";
export const reading = (value, code) =>
  value === null ? NOTHING : `${measure(value)} ${unit(code)}`.trim();
