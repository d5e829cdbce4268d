-- How long goods stay in a zone.

-- A departure's `start` and `end` are those of the whole stay.
CREATE RULE stay AS
  SELECT epc, zone, end - start AS dwell FROM departure;

-- One row for each zone, on the hour, of the stays that ended in that hour.
CREATE RULE hourly_dwell AS
  SELECT zone, COUNT(*) AS stays, AVG(dwell) AS mean, MAX(dwell) AS longest
  FROM stay [RANGE 1 HOUR SLIDE 1 HOUR]
  GROUP BY zone;

-- Afterwards: a stay was longer than its zone allows.
CREATE TABLE limits (zone TEXT PRIMARY KEY, longest DURATION NOT NULL) FROM 'limits.csv';

CREATE RULE stayed_too_long AS
  SELECT s.epc, s.zone, s.dwell FROM stay s JOIN limits l ON l.zone = s.zone
  WHERE s.dwell > l.longest
  EMIT Alert (severity = 'info', key = epc);

-- While there is still time to act: raised after two hours in staging, and cleared when it leaves.
CREATE RULE staging_change AS
  SELECT epc, TRUE AS present FROM arrival WHERE zone = 'staging'
  UNION ALL
  SELECT epc, FALSE FROM departure WHERE zone = 'staging';

CREATE RULE left_in_staging AS
  SELECT epc FROM staging_change GROUP BY epc
  RAISE WHEN present FOR 2 HOURS
  EMIT Alert (message = 'in staging for two hours');
