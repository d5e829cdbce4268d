-- Units that did not go the way they should.

-- The route is data, so the line can change while the rules stay.
CREATE TABLE route (station TEXT PRIMARY KEY, comes_after TEXT NOT NULL) FROM 'route.csv';

-- A unit is at a station, and has not been at the one before. If a reader was down meanwhile, the
-- alert is marked uncertain and the gate stays as it is.
CREATE RULE skipped AS
  SELECT p.epc, p.portal AS station, r.comes_after AS missed
  FROM pass p
  JOIN route r ON r.station = p.portal
  ANTI JOIN pass [RANGE 72 HOURS] earlier ON earlier.epc = p.epc AND earlier.portal = r.comes_after
  EMIT Alert (severity = 'error', key = epc, message = 'at ' || station || ' without ' || missed)
  EMIT Output (name = 'reject-gate', hold = 4 SECONDS) WHEN station = 'packing';

-- Here the order matters, so it takes a pattern: a test from before the repair does not count.
-- CONSUME gives one alert for a unit that was repaired twice.
CREATE RULE not_tested_again AS
  SELECT repaired.epc, repaired.end AS repaired_at
  FROM SEQ(pass repaired, NOT pass tested, pass packed) BY epc WITHIN 72 HOURS CONSUME
  WHERE repaired.portal = 'repair' AND tested.portal = 'test' AND packed.portal = 'packing'
  EMIT Alert (severity = 'error', message = 'packed after a repair, without a new test')
  EMIT Output (name = 'reject-gate', hold = 4 SECONDS);
