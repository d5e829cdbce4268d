#pragma once

#include <fmt/core.h>

#include <string>

#include "tests/edge-agent/journal/gateway.h"

namespace edge::test {

/// One rule of each kind that has state.
inline const std::string kRulesWithState = R"(
CREATE STREAM ordered (id TEXT, kg REAL);
CREATE STREAM shipped (id TEXT);
CREATE TABLE customer (id TEXT PRIMARY KEY, name TEXT);
CREATE RULE total AS SELECT SUM(kg) AS kg FROM ordered [RANGE 1 HOUR] EMIT Alert;
CREATE RULE done AS
  SELECT c.name FROM SEQ(ordered o, shipped s) BY id WITHIN 1 HOUR JOIN customer c ON c.id = o.id
  EMIT Alert EMIT Output (name = 'red');
CREATE RULE late AS
  SELECT o.id FROM SEQ(ordered o, NOT shipped s) BY id WITHIN 10 MINUTES EMIT Alert;
CREATE RULE hot AS
  SELECT sensor FROM reading GROUP BY sensor RAISE WHEN value > 8 EMIT Alert;
CREATE RULE came AS SELECT zone FROM arrival EMIT Alert;
CREATE RULE went AS SELECT zone FROM departure EMIT Alert;
)";

inline void order(Gateway& gateway, double seconds, std::string_view id, double kg = 1) {
  gateway.feed(seconds, "ordered", fmt::format(R"("id":"{}","kg":{})", id, kg));
}

inline void ship(Gateway& gateway, double seconds, std::string_view id) {
  gateway.feed(seconds, "shipped", fmt::format(R"("id":"{}")", id));
}

inline void measure(Gateway& gateway, double seconds, double value) {
  gateway.feed(seconds, "reading", fmt::format(R"("sensor":"probe","value":{})", value));
}

inline void addCustomer(Gateway& gateway, double seconds, std::string_view id,
                        std::string_view name) {
  gateway.feed(seconds, "table",
               fmt::format(R"("name":"customer","op":"upsert","rows":[{{"id":"{}","name":"{}"}}])",
                           id, name));
}

/// Reads one case four times a second.
inline void readCase(Gateway& gateway, int from, int to, int antenna = 1) {
  for (int read = from * 4; read < to * 4; ++read) {
    gateway.feed(
        read / 4.0, "read",
        fmt::format(R"("reader":"store","antenna":{},"epc":"3074257BF7194E4000001A85")", antenna));
  }
}

/// Leaves something in each rule of kRulesWithState by the tenth second, on both sides of a
/// snapshot.
inline void giveEachRuleState(Gateway& gateway) {
  gateway.boot(0);
  addCustomer(gateway, 1, "a", "Alpha");
  order(gateway, 2, "a", 10);
  readCase(gateway, 3, 5);
  gateway.commit(true);
  addCustomer(gateway, 6, "b", "Beta");
  order(gateway, 7, "b", 20);
  measure(gateway, 8, 9);
  readCase(gateway, 8, 10);
}

}  // namespace edge::test
