-- One EPCIS event for whatever goes through a door together.
-- After a change: systemctl reload edge-agent

CREATE RULE received AS
  SELECT epcs FROM load WHERE direction = 'in'
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epcs,
                    bizStep = 'receiving', disposition = 'in_progress');

CREATE RULE shipped AS
  SELECT epcs FROM load WHERE direction = 'out'
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epcs,
                    bizStep = 'shipping', disposition = 'in_transit');
