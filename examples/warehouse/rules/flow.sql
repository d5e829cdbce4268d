-- The way of a pallet through the warehouse, as EPCIS events.
-- The agent has by now turned raw reads into loads (what went through a portal together) and
-- arrivals (a tag is now in a zone). Each event's time and read point come from those.

-- A rule with no EMIT is a stream for other rules to read. Fewer than three tags are no pallet.
CREATE RULE pallet_at_door AS
  SELECT portal, direction, epcs FROM load
  WHERE portal LIKE 'door-%' AND count >= 3;

CREATE RULE received AS
  SELECT epcs FROM pallet_at_door WHERE direction = 'in'
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epcs,
                    bizStep = 'receiving', disposition = 'in_progress');

-- A rack also hears pallets that are driven past it, so the pallet's label must stay a moment.
CREATE RULE put_away AS
  SELECT a.epc, a.zone
  FROM SEQ(arrival a, NOT departure d) BY epc WITHIN 2 SECONDS
  WHERE a.zone LIKE 'rack-%' AND EPC_SCHEME(a.epc) = 'sscc'
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epc, bizLocation = zone,
                    bizStep = 'storing', disposition = 'sellable_not_accessible');

CREATE RULE shipped AS
  SELECT epcs FROM pallet_at_door WHERE direction = 'out'
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epcs,
                    bizStep = 'shipping', disposition = 'in_transit');
