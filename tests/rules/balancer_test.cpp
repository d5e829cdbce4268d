#include "rules/workers/balancer.h"

#include "tests/rules/rig.h"
#include "tests/support/support.h"

namespace edge::rules::workers {
namespace {

/// Two workers, and groups that take the given shares of a core.
struct Loaded {
  void run(Duration length, const std::vector<double>& loads) {
    for (const auto end = now + length; now < end;) {
      now += 50ms;
      for (std::size_t group = 0; group < loads.size(); ++group)
        costs[group] += fromSeconds(0.05 * loads[group]);
      if (!balancer.isDue(now)) continue;
      if (auto better = balancer.review(costs, placement, now)) {
        placement = *better;
        ++moves;
      }
    }
  }

  Balancer::Nanoseconds now{};
  std::vector<Balancer::Nanoseconds> costs{4, Balancer::Nanoseconds()};
  Balancer balancer{4, 2, now};
  Placement placement{0, 0, 0, 0};
  int moves = 0;
};

TEST_CASE("groups are placed evenly, on no more workers than help") {
  CHECK(placeEvenly(std::array{1.0, 4.0, 2.0, 1.0}, 2) == Placement{1, 0, 1, 1});
  CHECK(placeEvenly(std::array{1.0, 4.0, 2.0, 1.0}, 8) == Placement{1, 0, 1, 1});
  CHECK(placeEvenly(std::array{0.0, 0.0}, 2) == Placement{0, 0});
}

TEST_CASE_FIXTURE(Loaded, "a small site stays on one thread, as does one with a single dear rule") {
  run(1min, {0.1, 0.1, 0.1, 0.1});
  run(1min, {0.95, 0.01, 0.01, 0.01});
  CHECK(moves == 0);
}

TEST_CASE_FIXTURE(Loaded, "the placement follows the load, but not a burst or a lull") {
  run(300ms, {0.5, 0.5, 0, 0});
  run(5s, {0, 0, 0, 0});
  CHECK(moves == 0);
  run(5s, {0.4, 0.3, 0.2, 0.1});
  CHECK(placement == Placement{0, 1, 1, 0});
  run(3s, {0, 0, 0, 0});
  run(5s, {0.4, 0.3, 0.2, 0.1});
  CHECK(moves == 1);
  run(5s, {0.45, 0.02, 0.01, 0.45});
  CHECK(placement[0] != placement[3]);
  run(1min, {0.01, 0.01, 0.01, 0.01});
  CHECK(placement == Placement{0, 0, 0, 0});
}

TEST_CASE("the placement names what binds rules together") {
  Rig rig(R"(
    CREATE TABLE given (k TEXT); CREATE TABLE noted (k TEXT);
    CREATE RULE first AS SELECT k FROM a;
    CREATE RULE second AS SELECT k FROM first INSERT INTO noted;
    CREATE RULE looks AS SELECT b.k FROM b JOIN noted n ON n.k = b.k JOIN given g ON g.k = b.k;
    CREATE RULE apart AS SELECT c.k FROM c JOIN given g ON g.k = c.k;)");
  CHECK(rig.engine().explainPlacement(2) ==
        "  nothing was measured, so each rule counts the same\n"
        "  worker 1, when they are spread: 75% of the cost\n"
        "    together for the rows of first; writes to noted:\n"
        "      first\n      looks\n      second\n"
        "  worker 2, when they are spread: 25% of the cost\n"
        "    apart\n");
  CHECK(mentions(
      Rig("CREATE RULE r AS SELECT epc AS child, epc AS parent FROM arrival INSERT INTO contents;")
          .engine()
          .explainPlacement(2),
      "rule r packs or unpacks"));
}

}  // namespace
}  // namespace edge::rules::workers
