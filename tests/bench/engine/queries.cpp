#include "tests/bench/engine/queries.h"

#include <fmt/core.h>

#include <array>

#include "tests/bench/engine/loops.h"

namespace edge::bench {
namespace {

constexpr std::array<Query, 7> kQueries{{
    {"filter", "SELECT * FROM seen WHERE zone = 'z1' AND rssi > -50", 0s, loops::filter, 249'062},
    {"filters", "SELECT * FROM seen WHERE epc = '{epc}'", 0s, loops::manyFilters, 498'903},
    {"aggregate", "SELECT epc, AVG(rssi), COUNT(*) FROM seen [RANGE {window}] GROUP BY epc", 10s,
     loops::aggregate, 5'000'000},
    {"join",
     "SELECT a.epc FROM seen [RANGE {window}] a JOIN seen [RANGE {window}] b ON a.epc = b.epc "
     "WHERE a.zone < 'z4' AND b.zone >= 'z4'",
     1s, loops::join, 2'496'600},
    {"sequence",
     "SELECT a.epc FROM SEQ(seen a, seen b) BY epc WITHIN {window} "
     "WHERE a.zone = 'z1' AND b.zone = 'z2'",
     5s, loops::sequence, 289'074},
    {"negation",
     "SELECT a.epc FROM SEQ(seen a, NOT seen x, seen b) BY epc WITHIN {window} "
     "WHERE a.zone = 'z1' AND x.zone = 'z2' AND b.zone = 'z3'",
     5s, loops::negation, 221'907},
    {"absence",
     "SELECT a.epc FROM SEQ(seen a, NOT seen x) BY epc WITHIN {window} "
     "WHERE a.zone = 'z1' AND x.zone = 'z2'",
     5s, loops::absence, 335'805},
}};

}  // namespace

std::span<const Query> queries() { return kQueries; }

std::string ruleFile(const Query& query, const Workload& workload) {
  const std::string window = fmt::format("{} SECONDS", query.window * workload.stretch / 1s);
  const bool for_each_tag = query.select.find("{epc}") != std::string_view::npos;
  std::string text = "CREATE STREAM seen (epc EPC, zone TEXT, rssi REAL);\n";
  for (std::size_t rule = 0; rule < (for_each_tag ? workload.watched.size() : 1); ++rule) {
    // The longest window holds a million events, which is more than the default budget allows.
    text += fmt::format("CREATE RULE r{} MEMORY 1 GB AS {};\n", rule,
                        fmt::format(fmt::runtime(query.select), fmt::arg("window", window),
                                    fmt::arg("epc", workload.watched[rule].text())));
  }
  return text;
}

}  // namespace edge::bench
