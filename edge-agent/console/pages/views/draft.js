import { get, post } from "../api.js";
import { h, patch } from "../dom.js";
import { plural } from "../format.js";
import { linkTo } from "../links.js";
import { rowsTable } from "../parts/goods.js";
import { banner, card, empty, heading, muted } from "../parts/layout.js";

export const section = "Rules";
export const isStill = true;

const LIMIT = 200;
const SAVED = "edge-agent-draft";
const EXAMPLE = "SELECT portal, direction, count, confidence\nFROM load\nWHERE count >= 3";
const SPANS = [
  ["15m", "The last 15 minutes"],
  ["1h", "The last hour"],
  ["24h", "The last 24 hours"],
  ["", "All history"],
];

async function resultOf(text, since) {
  try {
    const { rows, truncated } = await post("query", {
      text,
      since: since || undefined,
      limit: LIMIT,
    });
    const title = truncated
      ? `The first ${plural(rows.length, "row")}`
      : plural(rows.length, "row");
    return card(
      title,
      rowsTable(rows, "It would have given nothing."),
      muted("nothing was published"),
    );
  } catch (error) {
    return banner("bad", h("b", error.message), error.excerpt && h("pre", error.excerpt));
  }
}

async function run(event) {
  event.preventDefault();
  const { text, since, go } = event.target.elements;
  if (go.disabled) return;
  const result = document.getElementById("result");
  go.disabled = true;
  patch(result, h("section.card", empty("Running…")));
  patch(result, await resultOf(text.value, since.value));
  go.disabled = false;
}

function runOnControlEnter(event) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form.requestSubmit();
}

export async function render({ from }) {
  const text = from
    ? (await get(`rules/${encodeURIComponent(from)}`)).text
    : (sessionStorage.getItem(SAVED) ?? EXAMPLE);
  const editor = {
    name: "text",
    rows: 9,
    required: true,
    spellcheck: "false",
    autocapitalize: "off",
    "aria-label": "A SELECT, or one CREATE RULE",
    onkeydown: runOnControlEnter,
    oninput: (event) => sessionStorage.setItem(SAVED, event.target.value),
  };
  const spans = SPANS.map(([value, name]) =>
    h("option", { value, selected: value === "1h" }, name),
  );
  return [
    heading("Try a draft", {
      back: [linkTo("rules"), "Rules"],
      note: "Runs a SELECT or one CREATE RULE over the journal. It publishes and changes nothing.",
    }),
    h(
      "form.card.draft",
      { onsubmit: run },
      h("textarea", editor, text),
      h(
        "footer.pager",
        muted(h("span.wide", "Ctrl+Enter runs it")),
        h("select", { name: "since", "aria-label": "Over what time" }, spans),
        h("button.primary", { name: "go" }, "Run"),
      ),
    ),
    h("div", { id: "result", "aria-live": "polite" }),
  ];
}
