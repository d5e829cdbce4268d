-- What the manual's examples take for granted, one statement a line. An example's own statement of
-- the same name goes first.
CREATE STREAM closed (door TEXT NOT NULL, truck TEXT);
CREATE STREAM scan (epc EPC);
CREATE STREAM truck_closed (door TEXT NOT NULL, shipment TEXT);
CREATE STREAM weighed (state TEXT, kg REAL, reader TEXT);
CREATE STREAM anything (epc EPC, lot TEXT, value REAL);
CREATE TABLE manifest (epc EPC PRIMARY KEY, door TEXT) HISTORY 1 HOUR;
CREATE TABLE loaded (epc EPC PRIMARY KEY, door TEXT);
CREATE TABLE docked (door TEXT PRIMARY KEY, truck TEXT) HISTORY 1 HOUR;
CREATE RULE shipped AS SELECT epcs FROM load EMIT ObjectEvent (action = 'OBSERVE', epcList = epcs);
