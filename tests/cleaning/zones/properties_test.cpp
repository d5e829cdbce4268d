#include <algorithm>
#include <map>
#include <span>

#include "tests/cleaning/zones/tracks.h"

namespace edge::test {
namespace {

constexpr const char* kMixedZones = R"(
  cleaning.max_tags = 7
  zones.left.antennas = ["a:1", "b:2"]
  zones.right.antennas = ["b:1"]
  zones.quick = {antennas = ["a:2"], timeout = "500ms"}
)";

/// Tags that come, go and overlap at random. Reader `b` is stalled from 40 s to 70 s.
std::vector<Read> wanderingReads(CleaningRig& rig, Random& random) {
  const std::vector<std::string> antennas{"a:1", "a:2", "b:1", "b:2"};
  std::vector<Track> tracks;
  for (int count = 0; count < 40; ++count) {
    const double from = random.between(0, 120);
    tracks.push_back({antennas[random.below(4)], random.below(10), from,
                      from + random.between(0, 15), random.between(0.2, 3),
                      random.between(-70, -45), 3});
  }
  std::vector<Read> reads = readsOf(rig, tracks);
  std::ranges::stable_sort(reads, {}, &Read::time);
  const ReaderId stalled = rig.readers().intern("b");
  std::ranges::stable_sort(reads, {}, [&](const Read& read) {
    return read.reader == stalled && read.time > at(40) ? std::max(read.time, at(70)) : read.time;
  });
  return reads;
}

/// Feeds the seed's reads and an outage. `slicing` chooses the batches and the extra ticks; with
/// none there are as few calls as can be.
void wander(CleaningRig& rig, std::uint64_t seed, std::optional<Random> slicing) {
  Random random(seed);
  const std::vector<Read> reads = wanderingReads(rig, random);
  rig.progress(0, "b");
  const auto feed = [&](std::span<const Read> rest) {
    while (!rest.empty()) {
      const std::size_t size = slicing ? 1 + slicing->below(4) : rest.size();
      const auto batch = rest.first(std::min(size, rest.size()));
      if (slicing) rig.cleaner().advanceTo(batch[0].time - fromSeconds(slicing->between(0, 0.3)));
      rig.cleaner().onReads(batch);
      rest = rest.subspan(batch.size());
    }
  };
  const std::size_t third = reads.size() / 3;
  feed(std::span(reads).first(third));
  rig.cleaner().onHealth({reads[third].time, "a:1", Health::kDown, ""});
  feed(std::span(reads).subspan(third, third));
  rig.cleaner().onHealth({reads[2 * third].time, "a:1", Health::kUp, ""});
  feed(std::span(reads).subspan(2 * third));
  rig.finish();
}

TEST_CASE("zones say the same however reads are batched and time is sliced") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    CleaningRig whole(kMixedZones);
    CleaningRig sliced(kMixedZones);
    wander(whole, seed, std::nullopt);
    wander(sliced, seed, Random(seed));
    REQUIRE(whole.events().size() > 20);
    CHECK(whole.lines() == sliced.lines());
  }
}

TEST_CASE("a tag is in one zone at most, its stays follow each other, and each one ends") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    CleaningRig rig(kMixedZones);
    wander(rig, seed, std::nullopt);

    struct Whereabouts {
      std::string zone;
      double since = 0;
    };
    std::map<Epc, Whereabouts> tags;
    double present = 0;
    for (const Cleaned& event : rig.events()) {
      INFO(event.line());
      Whereabouts& known = tags[event.epc()];
      const bool arrival = event.stream() == "arrival";
      REQUIRE(known.zone == (arrival ? "" : event.text("zone")));
      REQUIRE(event.time >= std::max(present, event.end));
      if (!arrival) REQUIRE(event.start == known.since);
      // A tag that was evicted has been forgotten, so a backlog may bring it back earlier.
      if (rig.counter("cleaning.dropped.tag_seen_once") == 0) REQUIRE(event.end >= known.since);
      known = {arrival ? event.text("zone") : "", event.end};
      present = event.time;
    }
    for (const auto& [epc, known] : tags) CHECK(known.zone.empty());
  }
}

}  // namespace
}  // namespace edge::test
