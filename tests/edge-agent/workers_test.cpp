#include <fmt/core.h>

#include <atomic>

#include "core/random.h"
#include "tests/edge-agent/rig.h"

namespace edge::test {
namespace {

constexpr const char* kRulesForWorkers = R"(
CREATE STREAM scan (n INTEGER, door TEXT);
CREATE TABLE blocked (n INTEGER PRIMARY KEY);
CREATE RULE stop AS SELECT s.n FROM scan s JOIN blocked b ON b.n = s.n
  EMIT Alert EMIT Output (name = 'red', hold = 300 MILLISECONDS);
CREATE RULE go AS SELECT n FROM scan WHERE n < 3 AND n NOT IN (SELECT n FROM blocked)
  EMIT Output (name = 'green', hold = 500 MILLISECONDS);
CREATE RULE once AS SELECT a.n FROM SEQ(scan a, NOT scan b) BY n WITHIN 20 SECONDS
  EMIT Alert EMIT Output (name = 'horn', hold = 1 SECOND);
CREATE RULE busy AS SELECT n, COUNT(*) AS c FROM scan [RANGE 3 SECONDS] GROUP BY n
  RAISE WHEN COUNT(*) > 3 EMIT Alert;
CREATE RULE tally AS SELECT COUNT(*) AS c FROM scan [RANGE 5 SECONDS SLIDE 5 SECONDS];
CREATE RULE high AS SELECT c FROM tally WHERE c > 50 EMIT Alert;
CREATE RULE placed AS SELECT s.n, p.zone FROM scan s JOIN presence p ON p.zone = s.door WHERE s.n = 7
  EMIT Alert;
CREATE RULE came AS SELECT epc FROM arrival EMIT ObjectEvent (action = 'OBSERVE', epcList = epc);
)";

/// All that leaves the pipeline. On its stopwatch the rules seem to take all the time there is.
std::string transcriptWith(int workers, std::uint64_t& placements) {
  std::atomic<std::int64_t> readings = 0;
  PipelineRig rig(
      kRulesForWorkers,
      {.agent_keys = fmt::format("workers = {}\nforward = ['departure', 'tally']", workers),
       .stopwatch = [&] { return std::chrono::nanoseconds(++readings * 5ms); }});
  rig.pipeline().allowWorkers();
  Random random(5);
  for (int tick = 0; tick < 6000; ++tick) {
    const double seconds = tick / 10.0;
    rig.feed(seconds, "scan", fmt::format(R"("n":{},"door":"rack-a")", random.below(40)));
    if (tick % 100 < 40) {
      rig.feed(seconds, "read", fmt::format(R"("reader":"store","antenna":1,"epc":"{}")", kCase));
    }
    if (tick % 700 == 0) {
      rig.feed(
          seconds, "table",
          fmt::format(R"("name":"blocked","op":"replace","rows":[{{"n":{}}}])", random.below(3)));
    }
    if (tick == 4000) rig.feed(seconds, "clock", R"("event":"step","step":3601)");
    if (tick % 300 == 0) rig.pipeline().flush();
  }
  rig.pipeline().finish();
  placements = rig.counters["rules.placements"].total();
  return rig.transcript;
}

TEST_CASE(
    "messages, their ids and the switching of outputs are the same for any number of workers") {
  std::uint64_t placements = 0;
  const std::string alone = transcriptWith(1, placements);
  CHECK(placements == 0);
  for (const char* expected : {"stop", "red on", "green on", "horn on", "busy", "placed", "came"}) {
    CHECK_MESSAGE(alone.find(expected) != std::string::npos, expected);
  }
  for (const int workers : {2, 5}) {
    CHECK((transcriptWith(workers, placements) == alone));
    CHECK(placements > 0);
  }
}

}  // namespace
}  // namespace edge::test
