-- Shipping against a manifest. One set of rules serves every door.

-- Every tag that is to leave, and with which shipment.
CREATE TABLE manifest (epc EPC PRIMARY KEY, shipment TEXT NOT NULL) FROM 'manifests.csv';

-- Messages from the yard system.
CREATE STREAM truck_docked (door TEXT NOT NULL, shipment TEXT NOT NULL);
CREATE STREAM truck_closed (door TEXT NOT NULL, shipment TEXT NOT NULL);

-- The rules keep these two: the truck at each door, and what is on each truck.
CREATE TABLE docked (door TEXT PRIMARY KEY, shipment TEXT NOT NULL);
CREATE TABLE aboard (epc EPC PRIMARY KEY, shipment TEXT NOT NULL);

CREATE RULE docking AS SELECT door, shipment FROM truck_docked
  INSERT INTO docked;
CREATE RULE undocking AS SELECT door, shipment FROM truck_closed
  DELETE FROM docked WHERE door = door AND shipment = shipment;

-- A sighting comes while the forklift is still in the door, in time for its driver to stop.
CREATE RULE lamps AS
  SELECT s.portal, CASE WHEN m.shipment = d.shipment THEN 'green' ELSE 'red' END AS colour
  FROM sighting s
  LEFT JOIN docked d ON d.door = s.portal
  LEFT JOIN manifest m ON m.epc = s.epc
  EMIT Output (name = portal || '-' || colour, hold = 5 SECONDS);

-- A pass is decided some seconds after the pallet went through. By then the truck may be closed and
-- the next one booked to the door, so AS OF asks which truck stood there when it happened.
CREATE RULE crossing AS
  SELECT p.epc, p.portal AS door, p.direction, d.shipment
  FROM pass p LEFT JOIN docked d AS OF p.end ON d.door = p.portal
  INSERT INTO aboard WHEN direction = 'out' AND shipment IS NOT NULL
  DELETE FROM aboard WHERE epc = epc WHEN direction = 'in';

-- `right_door` is NULL when the tag's own truck is at no door, or it is on no manifest.
CREATE RULE wrong_door AS
  SELECT c.epc, c.door, m.shipment AS planned, d.door AS right_door
  FROM crossing c
  LEFT JOIN manifest m AS OF c.end ON m.epc = c.epc
  LEFT JOIN docked d ON d.shipment = m.shipment
  WHERE c.direction = 'out' AND (m.shipment = c.shipment) IS NOT TRUE
  EMIT Alert (severity = 'critical', key = door,
              message = COALESCE('this belongs at ' || right_door, 'this belongs on no truck here'));

-- "Truck closed" can overtake the last pallet's pass. DELAY gives that pass time to come, or the
-- pallet would be reported missing. The event keeps the time at which the truck was closed.
CREATE RULE departed AS
  SELECT c.door, c.shipment,
         LIST(SELECT a.epc FROM aboard a WHERE a.shipment = c.shipment) AS loaded,
         LIST(SELECT m.epc FROM manifest m AS OF c.end WHERE m.shipment = c.shipment) AS planned
  FROM truck_closed c DELAY 30 SECONDS
  EMIT ObjectEvent (action = 'OBSERVE', epcList = loaded, readPoint = door,
                    bizStep = 'shipping', disposition = 'in_transit',
                    bizTransactionList = {type: 'bol',
                                          bizTransaction: 'https://example.com/bol/' || shipment})
    WHEN LENGTH(loaded) > 0
  DELETE FROM aboard WHERE shipment = shipment;

CREATE RULE discrepancy AS
  SELECT door, shipment, LIST_EXCEPT(planned, loaded) AS missing, LIST_EXCEPT(loaded, planned) AS extra
  FROM departed
  WHERE LENGTH(missing) + LENGTH(extra) > 0
  EMIT Alert (severity = 'critical', key = shipment,
              message = LENGTH(missing) || ' missing, ' || LENGTH(extra) || ' extra');
