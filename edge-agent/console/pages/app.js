// The frame: picks the view that the address names, and draws it again and again.

import { forgetToken, get, hasToken, Refusal, Unreachable } from "./api.js";
import { h, patch } from "./dom.js";
import { plural, setAgentTime, since } from "./format.js";
import { here, linkTo } from "./links.js";
import { icon } from "./parts/icons.js";
import { badge, banner, empty, heading } from "./parts/layout.js";
import { hideTooltip } from "./parts/tooltip.js";
import * as draft from "./views/draft.js";
import * as load from "./views/load.js";
import * as overview from "./views/overview.js";
import * as portals from "./views/portals.js";
import * as rule from "./views/rule.js";
import * as rules from "./views/rules.js";
import * as search from "./views/search.js";
import * as sensors from "./views/sensors.js";
import { signIn } from "./views/sign-in.js";
import * as tag from "./views/tag.js";
import * as zones from "./views/zones.js";

const REFRESH_MS = 2000;
const THEME = "edge-agent-theme";

// A view exports its `section`, and `render(parameters, context)`, which gives its nodes. With
// `isStill` it is drawn only once. The context has `status`, `refresh()`, and a `memory`
// that lasts until the address changes. `onShown(parameters, memory)` follows the first drawing.
const VIEWS = new Map([
  ["", overview],
  ...Object.entries({ portals, load, zones, tag, search, sensors, rules, rule, draft }),
]);
const SECTIONS = [
  ["", "Overview"],
  ["portals", "Portals"],
  ["zones", "Zones"],
  ["sensors", "Sensors"],
  ["rules", "Rules"],
];

const part = (id) => document.getElementById(id);

/** What belongs to the present address. An answer for an earlier one is thrown away. */
let visit = null;
let shownView = null;
let timer = 0;

function navigate() {
  const { view, parameters } = here();
  visit = { view: VIEWS.get(view) ?? overview, parameters, memory: {}, isDrawn: false };
  const entries = SECTIONS.map(([path, name]) => {
    const current = name === visit.view.section && "page";
    return h("a", { href: linkTo(path), "aria-current": current }, icon(name), name);
  });
  patch(part("nav"), entries);
  part("view").setAttribute("aria-busy", "true");
  hideTooltip();
  refresh();
}

function show(view, nodes) {
  if (view !== shownView) {
    part("view").replaceChildren();
    scrollTo(0, 0);
  }
  shownView = view;
  patch(part("view"), nodes);
  part("view").removeAttribute("aria-busy");
}

function showAgent(status) {
  const { problems } = status;
  setAgentTime(status.time);
  document.title = `${visit.view.section} · ${status.agent}`;
  patch(part("agent"), status.agent);
  const state = problems.length > 0 ? badge(plural(problems.length, "problem"), "warn") : null;
  patch(part("health"), h("a", { href: linkTo("") }, state ?? badge("Healthy", "good")));
  const signOut = () => {
    forgetToken();
    location.reload();
  };
  patch(part("about"), [
    h("span", `Version ${status.version}`),
    h("span", `Running for ${since(status.started)}`),
    hasToken() && h("button.link", { onclick: signOut }, "Sign out"),
  ]);
}

function showFailure(error) {
  if (error.status === 401) {
    patch(part("health"), null);
    show(signIn, signIn(navigate));
  } else if (!(error instanceof Unreachable)) {
    if (!(error instanceof Refusal)) reportError(error);
    patch(part("notice"), null);
    show(null, [heading("Nothing to show"), h("section.card", empty(error.message))]);
  } else {
    patch(part("health"), badge("Offline", "bad"));
    const what = "The agent does not answer, so this page is out of date. Trying again.";
    patch(part("notice"), banner("bad", what, h("small", error.message)));
  }
}

async function refresh() {
  clearTimeout(timer);
  const current = visit;
  const { view, parameters, memory } = current;
  try {
    const status = await get("status");
    if (current !== visit) return;
    showAgent(status);
    if (!(view.isStill && current.isDrawn)) {
      const nodes = await view.render(parameters, { status, memory, refresh });
      if (current !== visit) return;
      show(view, nodes);
      if (!current.isDrawn) view.onShown?.(parameters, memory);
      current.isDrawn = true;
    }
    patch(part("notice"), null);
  } catch (error) {
    if (current !== visit) return;
    showFailure(error);
    if (error.status === 401) return;
  }
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(refresh, REFRESH_MS);
}

function setUpTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () =>
    (root.dataset.theme = localStorage.getItem(THEME) ?? (system.matches ? "dark" : "light"));
  system.onchange = apply;
  apply();
  part("theme").append(icon("Theme"));
  part("theme").onclick = () => {
    localStorage.setItem(THEME, root.dataset.theme === "dark" ? "light" : "dark");
    apply();
  };
}

setUpTheme();
part("search").onsubmit = (event) => {
  event.preventDefault();
  location.hash = linkTo("search", { q: event.target.elements.q.value.trim() });
  event.target.reset();
};
addEventListener("hashchange", navigate);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
navigate();
