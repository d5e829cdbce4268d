-- An operator adds a case that the door did not read, or takes back an event that was wrong.

-- From a hand scanner. An EPC column takes a GS1 barcode as it is scanned, and it equals the tag.
CREATE STREAM scan (barcode EPC NOT NULL, door TEXT NOT NULL, operator TEXT NOT NULL);
CREATE STREAM retraction (pallet EPC NOT NULL, operator TEXT NOT NULL);

-- EPCIS takes an event back by repeating it, id and all. So the rule chooses the id, and keeps what
-- it sent. A load's id is never used twice.
CREATE TABLE sent (pallet EPC PRIMARY KEY, event_id TEXT, happened TIME, door TEXT, epcs LIST OF EPC);

CREATE RULE shipped AS
  SELECT LIST_ITEM(LIST_MATCHING(epcs, 'urn:epc:idpat:sscc:*.*'), 1) AS pallet,
         'https://example.com/events/' || id AS event_id, end AS happened, portal AS door, epcs
  FROM load WHERE direction = 'out'
  EMIT ObjectEvent (eventID = event_id, action = 'OBSERVE', epcList = epcs,
                    bizStep = 'shipping', disposition = 'in_transit')
  INSERT INTO sent WHEN pallet IS NOT NULL;

-- After a day it can no longer be taken back here, and the table stays small.
CREATE RULE settled AS SELECT event_id FROM shipped DELAY 24 HOURS
  DELETE FROM sent WHERE event_id = event_id;

CREATE RULE retracted AS
  SELECT s.pallet, s.event_id, s.happened, s.door, s.epcs, r.operator
  FROM retraction r JOIN sent s ON s.pallet = r.pallet
  EMIT ObjectEvent (eventID = event_id, eventTime = happened, action = 'OBSERVE', epcList = epcs,
                    bizStep = 'shipping', disposition = 'in_transit', readPoint = door,
                    errorDeclaration = {declarationTime: NOW(), reason: 'did_not_occur',
                                        "acme:operator": operator})
  DELETE FROM sent WHERE pallet = pallet;

CREATE RULE nothing_to_retract AS
  SELECT r.pallet, r.operator FROM retraction r ANTI JOIN sent s ON s.pallet = r.pallet
  EMIT Alert (message = 'this pallet has no shipping event to take back');

-- People scan twice when they miss the beep.
CREATE RULE first_scan AS
  SELECT DISTINCT barcode, door, operator FROM scan [RANGE 10 MINUTES];

-- The door may have read the case after all, and be still deciding. So wait a little, and add only
-- what no load has.
CREATE RULE scanned_in AS
  SELECT s.barcode, s.door, s.operator
  FROM first_scan s DELAY 30 SECONDS
  ANTI JOIN shipped [RANGE 10 MINUTES] l ON l.door = s.door AND s.barcode IN l.epcs
  EMIT ObjectEvent (action = 'OBSERVE', epcList = barcode, readPoint = door,
                    bizStep = 'shipping', disposition = 'in_transit', "acme:operator" = operator);
