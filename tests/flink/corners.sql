-- Every form that translates, for events that fall on the edges of windows.
CREATE STREAM a (epc EPC, k TEXT, n INTEGER, x REAL, ok BOOLEAN, due TIME, took DURATION);
CREATE STREAM b (epc EPC, k TEXT, n INTEGER, words LIST OF TEXT);

CREATE RULE numbers AS
  SELECT n / 2 AS half, 7 / n AS inverse, n % 3 AS rest, 5 % n AS modulo, n * n AS square,
         n + 1 AS more, -n AS minus, ABS(n) AS size, x * 1e308 AS huge, x / x AS one,
         ROUND(x) AS whole, FLOOR(x) AS below, CEIL(x) AS above, CAST(x AS INTEGER) AS cut,
         x = 0 AS zero, CAST(ok AS INTEGER) AS bit
  FROM a;
CREATE RULE times AS
  SELECT due, due - time AS left, due + took AS done, took / 3 AS third, SECONDS(took) AS seconds,
         NOW() AS now, due AS start
  FROM a DELAY 1500 MS;
CREATE RULE texts AS
  SELECT k || '; \ ' || n || ok AS label, LENGTH(k) AS size, k LIKE 'p_%' AS long,
         k LIKE '%!%.' ESCAPE '!' AS odd, k < 'Ａ' AS low, STARTS_WITH(k, 'p') AS begins,
         ENDS_WITH(k, '.') AS ends, k IN ('p', 'q') AS listed, n NOT IN (1, NULL) AS unlisted,
         k IS DISTINCT FROM 'p' AS other, NULLIF(k, 'q') AS kept, COALESCE(k, 'it''s') AS filled,
         CASE WHEN ok THEN 'green' WHEN NOT ok OR n > 1 THEN 'red' END AS colour
  FROM a;
CREATE RULE lists AS SELECT words, LENGTH(words) FROM b;
CREATE RULE tags AS
  SELECT epc, EPC_SCHEME(epc) AS scheme, epc = '(01)80614141123458(21)6789' AS the_case,
         epc IN ('(00)106141412345678908', 'E28011606000020D6A5C1234') AS known
  FROM a;

CREATE RULE by_range AS
  SELECT epc, k, COUNT(*), COUNT(DISTINCT x) AS kinds, SUM(n), AVG(x), MIN(k), MAX(due),
         AVG(took) AS mean, FIRST(n), LAST(x) FILTER (WHERE ok)
  FROM a [RANGE 1 SECOND] GROUP BY epc HAVING COUNT(*) > 1;
CREATE RULE by_rows AS
  SELECT k, COUNT(x), SUM(n), MAX(x), FIRST(epc) FROM a [PARTITION BY k ROWS 3];
CREATE RULE by_steps AS
  SELECT x, n, COUNT(*), COUNT(DISTINCT epc) AS tags, NOW() - time AS quiet
  FROM a [RANGE 1500 MS SLIDE 500 MS] GROUP BY x;
CREATE RULE firsts AS SELECT DISTINCT epc, k FROM b [RANGE 1 SECOND];

CREATE RULE meeting AS
  SELECT l.n, r.n AS other, r.epc FROM a [RANGE 1 SECOND] l JOIN a [RANGE 500 MS] r ON l.epc = r.epc;
CREATE RULE meetings AS SELECT COUNT(*), FIRST(other) FROM meeting [RANGE 250 MS];
CREATE RULE outer_join AS
  SELECT a.k, b.n FROM a [RANGE 1 SECOND] FULL JOIN b [RANGE 500 MS] ON a.epc = b.epc AND a.n <= b.n;
CREATE RULE looked_up AS
  SELECT l.k, r.n FROM a l LEFT JOIN a [RANGE 1 SECOND] r ON l.k = r.k AND r.ok;
CREATE RULE not_found AS SELECT a.n FROM a ANTI JOIN b [RANGE 1 SECOND] ON a.epc = b.epc;
CREATE RULE found_twice AS
  SELECT l.k, r.n, b.words FROM a l JOIN a [RANGE 500 MS] r ON l.k = r.k JOIN b [RANGE 1 SECOND] ON b.n = r.n;

CREATE RULE rising AS
  SELECT p.n AS low, q.n AS high, r.epc FROM SEQ(a p, a q, NOT b x, a r) BY k WITHIN 2 SECONDS
  WHERE q.n > p.n AND x.n = q.n AND r.ok;
CREATE RULE adjacent AS
  SELECT p.n, q.k FROM SEQ(a p, b q) BY epc WITHIN 1 SECOND MATCH STRICT WHERE q.n > 0;
CREATE RULE then_nothing AS
  SELECT p.n, q.k FROM SEQ(a p, b q, NOT b x) BY epc WITHIN 2 SECONDS WHERE x.n > q.n;
CREATE RULE nothing_before AS SELECT p.n FROM SEQ(NOT b x, a p) BY k WITHIN 500 MS;
CREATE RULE unkeyed AS SELECT p.n, q.k FROM SEQ(b p, b q) WITHIN 250 MS;

CREATE RULE merged AS SELECT k FROM a WHERE ok UNION SELECT k FROM b;
CREATE RULE alone AS SELECT a.n FROM a [RANGE 250 MS] ANTI JOIN b [RANGE 500 MS] ON a.k < b.k;
