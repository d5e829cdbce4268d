#include <algorithm>

#include "core/random.h"
#include "tests/edge-agent/rig.h"

namespace edge::test {
namespace {

/// Timers of cleaning, of rules and of outputs, which all fall between the reads.
constexpr const char* kBusyRules = R"(
  CREATE RULE came AS SELECT epc, zone FROM arrival
    EMIT ObjectEvent (action = 'OBSERVE', epcList = epc)
    EMIT Output (name = 'green', hold = 300 MILLISECONDS);
  CREATE RULE gone AS SELECT d.epc FROM SEQ(departure d, NOT arrival a) BY epc WITHIN 1 SECOND
    EMIT Alert
    EMIT Output (name = 'red', hold = 700 MILLISECONDS);
  CREATE RULE moves AS
    SELECT zone, COUNT(*) AS tags FROM arrival [RANGE 3 SECONDS SLIDE 1 SECOND] GROUP BY zone
    EMIT Alert;)";
constexpr const char* kRuleOverReads = R"(
  CREATE RULE rate AS SELECT COUNT(*) AS reads FROM read [RANGE 2 SECONDS SLIDE 2 SECONDS]
    EMIT Alert;)";

/// Tags that come and go at two racks. Times are on a grid, so that many coincide with deadlines.
std::vector<Read> comingsAndGoings(std::uint64_t seed, ReaderId reader) {
  Random random(seed);
  std::vector<Read> reads;
  for (int stay = 0; stay < 30; ++stay) {
    const auto serial = static_cast<std::uint8_t>(random.below(8));
    const std::array<std::uint8_t, 12> sgtin{0x30, 0x74, 0x25, 0x7B, 0xF7, 0x19,
                                             0x4E, 0x40, 0,    0,    0,    serial};
    Read read{.time = at(0) + random.below(400) * 100ms,
              .epc = Epc::fromBytes(sgtin),
              .reader = reader,
              .antenna = static_cast<std::uint16_t>(1 + random.below(2))};
    for (auto left = 3 + random.below(15); left > 0; --left) {
      reads.push_back(read);
      read.time += 100ms;
    }
  }
  std::ranges::stable_sort(reads, {}, &Read::time);
  return reads;
}

/// In batches of up to `most` reads, with or without ticks of the clock between them.
std::string transcriptOf(const std::string& rules, std::uint64_t seed, std::size_t most,
                         bool ticks) {
  PipelineRig rig(rules, {.agent_keys = R"(forward = "departure")"});
  const std::vector<Read> reads = comingsAndGoings(seed, rig.pipeline().readers().intern("store"));
  Random random(seed);
  for (std::span<const Read> left = reads; !left.empty();) {
    const auto batch = left.first(std::min<std::size_t>(left.size(), 1 + random.below(most)));
    rig.pipeline().onReads(batch);
    left = left.subspan(batch.size());
    for (Time tick = batch.back().time; ticks && !left.empty() && tick <= left.front().time;
         tick += 50ms) {
      rig.pipeline().advanceTo(tick);
    }
  }
  rig.pipeline().finish();
  return rig.transcript;
}

TEST_CASE("results depend neither on how reads are batched nor on when the clock ticks") {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    CAPTURE(seed);
    const std::string rules = std::string(kBusyRules) + (seed == 4 ? kRuleOverReads : "");
    const std::string one_by_one = transcriptOf(rules, seed, 1, false);
    for (const char* result : {" came ", " gone ", " moves ", " departure ", " red on"}) {
      CHECK(one_by_one.find(result) != std::string::npos);
    }
    CHECK(transcriptOf(rules, seed, 1, true) == one_by_one);
    CHECK(transcriptOf(rules, seed, 20, true) == one_by_one);
    CHECK(transcriptOf(rules, seed, 10'000, false) == one_by_one);
  }
}

}  // namespace
}  // namespace edge::test
