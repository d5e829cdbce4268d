import { h } from "../dom.js";

const KEYWORDS =
  "AND AS BETWEEN BY CASE CREATE DELETE DISTINCT ELSE EMIT END EVERY EXISTS FROM GROUP HAVING " +
  "IN INSERT INTO IS JOIN LEFT LIKE MEMORY NOT NULL OF ON OR RANGE ROWS RULE SELECT SEQ SLIDE " +
  "THEN WHEN WHERE WITHIN";
const TOKEN = new RegExp(
  `(--.*|'[^']*'|\\b\\d[\\d.]*|\\b(?:${KEYWORDS.replaceAll(" ", "|")})\\b)`,
  "i",
);

function kindOf(token) {
  if (token.startsWith("--")) return "comment";
  return /^['\d]/.test(token) ? "literal" : "keyword";
}

/** A rule's text, in colour. Splitting leaves the tokens at the odd positions. */
export const sql = (text) =>
  h(
    "pre.sql",
    text
      .split(TOKEN)
      .map((piece, at) => (at % 2 ? h("span", { class: kindOf(piece) }, piece) : piece)),
  );
