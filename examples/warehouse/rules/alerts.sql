-- What someone on the floor should look at.

-- Goods leave on pallets. A case that goes out by itself was carried. One tag is little
-- evidence, so the agent must be sure of it.
CREATE RULE loose_case AS
  SELECT portal, epcs FROM load
  WHERE portal LIKE 'door-%' AND direction = 'out' AND count < 3 AND confidence > 0.99
  EMIT Alert (severity = 'critical', key = portal,
              message = 'a case left by ' || portal || ' without a pallet');

-- Something that did not happen: a pallet came in, and no rack has seen it half an hour later.
-- The alert is marked uncertain if a reader was down meanwhile.
CREATE RULE never_put_away AS
  SELECT p.epc, p.portal
  FROM SEQ(pass p, NOT arrival a) BY epc WITHIN 30 MINUTES
  WHERE p.direction = 'in' AND EPC_SCHEME(p.epc) = 'sscc' AND a.zone LIKE 'rack-%'
  EMIT Alert (message = 'a pallet that came in by ' || portal || ' is in no rack');
