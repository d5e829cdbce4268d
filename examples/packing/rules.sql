-- Packing and unpacking. The built-in table `contents` follows the AggregationEvents emitted here,
-- so the agent knows what is in each carton.

CREATE RULE on_bench AS
  SELECT portal AS bench,
         LIST_MATCHING(epcs, 'urn:epc:idpat:sscc:*.*') AS cartons,
         LIST_EXCEPT(epcs, cartons) AS items
  FROM load WHERE portal LIKE '%-bench';

CREATE RULE packing AS
  SELECT LIST_ITEM(cartons, 1) AS carton, items FROM on_bench
  WHERE bench = 'pack-bench' AND LENGTH(cartons) = 1 AND LENGTH(items) > 0;

CREATE RULE unclear_packing AS
  SELECT cartons, items FROM on_bench
  WHERE bench = 'pack-bench' AND LENGTH(cartons) <> 1 AND LENGTH(items) > 0
  EMIT Alert (message = 'pack these again, with exactly one carton on the bench');

-- An item that is still recorded in another carton leaves that one first. Rules that read the same
-- stream run in order of their names, so this comes before `packed`.
CREATE RULE moved_over AS
  SELECT c.parent AS carton, COLLECT(item) AS moved
  FROM packing p, UNNEST(p.items) AS item JOIN contents c ON c.child = item
  WHERE c.parent <> p.carton
  GROUP BY c.parent
  EMIT AggregationEvent (action = 'DELETE', parentID = carton, childEPCs = moved,
                         bizStep = 'unpacking');

CREATE RULE packed AS
  SELECT carton, items FROM packing
  EMIT AggregationEvent (action = 'ADD', parentID = carton, childEPCs = items,
                         bizStep = 'packing', disposition = 'in_progress');

-- Items on the other bench have come out of their cartons, whichever those were.
CREATE RULE unpacked AS
  SELECT c.parent AS carton, COLLECT(item) AS taken
  FROM on_bench b, UNNEST(b.items) AS item JOIN contents c ON c.child = item
  WHERE b.bench = 'unpack-bench'
  GROUP BY c.parent
  EMIT AggregationEvent (action = 'DELETE', parentID = carton, childEPCs = taken,
                         bizStep = 'unpacking');

-- A carton alone on that bench is empty. In EPCIS, DELETE with no children unpacks everything.
CREATE RULE emptied AS
  SELECT carton FROM on_bench b, UNNEST(b.cartons) AS carton
  WHERE b.bench = 'unpack-bench' AND LENGTH(b.items) = 0
  EMIT AggregationEvent (action = 'DELETE', parentID = carton, bizStep = 'unpacking');

-- The carton's label is enough: its items leave with it, read or not.
CREATE RULE shipped AS
  SELECT p.epc AS carton, COLLECT(c.child) AS items
  FROM pass p JOIN contents c ON c.parent = p.epc
  WHERE p.portal = 'door' AND p.direction = 'out'
  HAVING COUNT(*) > 0
  EMIT ObjectEvent (action = 'OBSERVE', epcList = [carton] || items,
                    bizStep = 'shipping', disposition = 'in_transit');
