-- Receiving against a ship notice that says how many of each product are on each pallet.

-- GTIN() gives 14 digits, so the file must have the leading zeros too.
CREATE TABLE announced (pallet EPC, gtin TEXT, quantity INTEGER NOT NULL, PRIMARY KEY (pallet, gtin))
  FROM 'ship-notices.csv';

-- A load is what went through the door together: here, a pallet's label and its cases.
CREATE RULE inbound AS
  SELECT portal,
         LIST_MATCHING(epcs, 'urn:epc:idpat:sscc:*.*') AS labels,
         LIST_MATCHING(epcs, 'urn:epc:idpat:sgtin:*.*.*') AS cases
  FROM load WHERE direction = 'in'
  EMIT Alert (message = 'goods came in with no pallet label, or with several')
    WHEN LENGTH(labels) <> 1;

CREATE RULE pallet_in AS
  SELECT LIST_ITEM(labels, 1) AS pallet, cases FROM inbound WHERE LENGTH(labels) = 1;

-- UNNEST gives a row for each case, and GROUP BY counts those of this one pallet.
CREATE RULE received AS
  SELECT p.pallet, GTIN(tag) AS gtin, COUNT(*) AS quantity
  FROM pallet_in p, UNNEST(p.cases) AS tag
  GROUP BY GTIN(tag)
  EMIT ObjectEvent (action = 'OBSERVE', quantityList = {epcClass: gtin, quantity: quantity},
                    bizStep = 'receiving', disposition = 'in_progress');

-- The first half starts from the notice, and so finds a product of which not one case came. The
-- second finds a product that the notice does not have.
CREATE RULE wrong_quantity AS
  SELECT p.pallet, a.gtin, a.quantity AS expected,
         (SELECT COUNT(*) FROM UNNEST(p.cases) AS tag WHERE GTIN(tag) = a.gtin) AS counted
  FROM pallet_in p JOIN announced a ON a.pallet = p.pallet
  WHERE counted <> expected
  UNION ALL
  SELECT r.pallet, r.gtin, 0, r.quantity
  FROM received r ANTI JOIN announced a ON a.pallet = r.pallet AND a.gtin = r.gtin
  EMIT Alert (key = pallet, message = counted || ' of ' || gtin || ' came, not ' || expected);
