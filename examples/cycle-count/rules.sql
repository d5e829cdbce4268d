-- Cycle counts: what is on a shelf now, what has come since the last count, and what has gone.

CREATE TABLE buttons (reader TEXT, port INTEGER, zone TEXT NOT NULL, PRIMARY KEY (reader, port))
  FROM 'buttons.csv';
CREATE TABLE last_count (zone TEXT PRIMARY KEY, epcs LIST OF EPC);

-- When a shelf's button is pressed, and for all shelves at six in the morning, local time.
CREATE RULE count_due AS
  SELECT b.zone FROM input i JOIN buttons b ON b.reader = i.reader AND b.port = i.port WHERE i.state
  UNION
  SELECT b.zone FROM EVERY 1 HOUR, buttons b WHERE HOUR(time) = 6;

-- The built-in table `presence` has every tag that is in a zone now.
CREATE RULE counted AS
  SELECT d.zone,
         LIST(SELECT p.epc FROM presence p WHERE p.zone = d.zone) AS current,
         COALESCE(l.epcs, []) AS earlier
  FROM count_due d LEFT JOIN last_count l ON l.zone = d.zone
  EMIT ObjectEvent (action = 'OBSERVE', epcList = current, readPoint = zone, bizLocation = zone,
                    bizStep = 'cycle_counting')
    WHEN LENGTH(current) > 0
  INSERT INTO last_count (zone = zone, epcs = current);

-- A tag that came and went between two counts is in neither list.
CREATE RULE changed AS
  SELECT zone, LIST_EXCEPT(current, earlier) AS additions, LIST_EXCEPT(earlier, current) AS deletions
  FROM counted
  EMIT Alert (severity = 'info', key = zone,
              message = LENGTH(additions) || ' came, ' || LENGTH(deletions) || ' went')
    WHEN LENGTH(additions) + LENGTH(deletions) > 0;
