-- Receiving against a ship notice that lists every serial number.

-- Save a new file over this one, and the running agent takes it up.
CREATE TABLE announced (epc EPC PRIMARY KEY, notice TEXT NOT NULL) FROM 'ship-notices.csv';

-- ANTI JOIN keeps the passes that the table has no row for.
CREATE RULE unannounced AS
  SELECT p.epc, p.portal
  FROM pass p ANTI JOIN announced a ON a.epc = p.epc
  WHERE p.direction = 'in'
  EMIT Alert (key = epc, message = 'a tag that is on no ship notice came in by ' || portal);

-- Nobody has to say when a delivery is over: it is when nothing of its notice has come for a
-- quarter of an hour. Its event has the time and the door of the last pass.
CREATE RULE received AS
  SELECT a.notice, COLLECT(DISTINCT p.epc) AS epcs
  FROM pass [SESSION 15 MINUTES] p JOIN announced a ON a.epc = p.epc
  WHERE p.direction = 'in'
  GROUP BY a.notice
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epcs,
                    bizStep = 'receiving', disposition = 'in_progress',
                    bizTransactionList = {type: 'desadv',
                                          bizTransaction: 'https://example.com/asn/' || notice});

-- One delivery against its whole notice. There is a row even when nothing is missing, and an alert
-- only when something is. What came earlier in the day counts, so the rest of a delivery that was
-- interrupted puts it right.
CREATE RULE shortage AS
  SELECT r.notice, COLLECT(a.epc) AS missing
  FROM received r
  JOIN announced a ON a.notice = r.notice
  ANTI JOIN pass [RANGE 24 HOURS] p ON p.epc = a.epc AND p.direction = 'in'
  EMIT Alert (key = notice, message = notice || ' is short by ' || LENGTH(missing))
    WHEN LENGTH(missing) > 0;
