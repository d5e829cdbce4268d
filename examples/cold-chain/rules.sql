-- Goods that must stay between 2 and 8 °C.

-- Out of range for half an hour without a break. An open door is over sooner.
CREATE RULE excursion AS
  SELECT sensor, zone, value FROM sample GROUP BY sensor
  RAISE WHEN value NOT BETWEEN 2 AND 8 FOR 30 MINUTES
  EMIT Alert (severity = 'critical');

-- A probe that says nothing would otherwise pass for a room that is fine.
CREATE RULE probe_silent AS
  SELECT sensor, zone FROM sample GROUP BY sensor
  RAISE WHEN quality = 'stale'
  EMIT Alert (severity = 'error');

-- Both of an excursion's rows `start` when it began. The built-in table `stays` remembers goods
-- that have left, so this names those that were taken out meanwhile too: first at the alarm, to be
-- held back, and again at the end, for the record.
CREATE RULE exposed AS
  SELECT e.sensor, e.zone, e.alarm, COLLECT(DISTINCT s.epc) AS goods
  FROM excursion e
  JOIN stays s ON s.zone = e.zone AND (s.departed IS NULL OR s.departed > e.start)
  EMIT Alert (severity = 'critical', key = zone, message = 'hold back ' || LENGTH(goods) || ' items')
    WHEN LENGTH(goods) > 0;

-- The samples of the excursion go into EPCIS with the goods.
CREATE RULE exposure AS
  SELECT x.zone, x.goods, x.start AS began, x.end AS ended,
         MIN(t.value) AS lowest, MAX(t.value) AS highest, ROUND(AVG(t.value), 2) AS mean
  FROM exposed x
  JOIN sample [RANGE 7 DAYS] t ON t.sensor = x.sensor AND t.end >= x.start AND t.end < x.end
  WHERE x.alarm = 'cleared'
  HAVING COUNT(*) > 0
  EMIT ObjectEvent (action = 'OBSERVE', epcList = goods, readPoint = zone,
                    bizStep = 'sensor_reporting',
                    sensorElementList = {
                      sensorMetadata: {startTime: began, endTime: ended},
                      sensorReport: {type: 'Temperature', exception: 'ALARM_CONDITION', uom: 'CEL',
                                     minValue: lowest, maxValue: highest, meanValue: mean}});

-- Short spells add up. This gives a row for each sample, over the 24 hours up to it.
CREATE RULE last_day AS
  SELECT sensor, MKT(value) AS mkt,
         CUMULATIVE_TIME(value > 8) AS warm, CUMULATIVE_TIME(value < 2) AS cold,
         CONSECUTIVE_TIME(value NOT BETWEEN 2 AND 8) AS unbroken
  FROM sample [RANGE 24 HOURS] GROUP BY sensor;

CREATE RULE often_warm AS
  SELECT sensor, warm FROM last_day GROUP BY sensor RAISE WHEN warm >= 1 HOUR
  EMIT Alert;

CREATE RULE often_cold AS
  SELECT sensor, cold FROM last_day GROUP BY sensor RAISE WHEN cold >= 1 HOUR
  EMIT Alert;

-- The mean kinetic temperature weighs heat as ageing does, so it lies above the plain mean.
CREATE RULE daily_report AS
  SELECT sensor, MIN(value) AS lowest, MAX(value) AS highest, AVG(value) AS mean, MKT(value) AS mkt,
         CUMULATIVE_TIME(value > 8) AS warm, CUMULATIVE_TIME(value < 2) AS cold
  FROM sample [RANGE 1 DAY SLIDE 1 DAY] GROUP BY sensor;
