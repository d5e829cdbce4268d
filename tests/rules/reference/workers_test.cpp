// Rules that are spread over threads, and moved between them, must not differ from those on one.

#include "core/random.h"
#include "tests/rules/reference/print.h"
#include "tests/rules/reference/seeds.h"
#include "tests/rules/reference/sites.h"
#include "tests/rules/rig.h"
#include "tests/support/support.h"

namespace edge::reference {
namespace {

std::string transcriptOf(const rules::Rig& rig) {
  std::string text;
  for (const OwnedEvent& row : rig.output()) {
    text += rig.catalog()[row.stream].name + " " + rules::showRow(row, true) + "\n";
  }
  return text;
}

/// Gives whether it was ever spread.
bool checkSpreading(const Site& site, Random& random) {
  const std::string sql = sqlOf(site);
  CAPTURE(sql);
  rules::Rig alone(sql);
  rules::Rig spread(sql);
  bool was_spread = false;
  for (const Input& input : site.inputs) {
    alone.feed(linesOf({input}));
    spread.feed(linesOf({input}));
    if (&input != &site.inputs.front() && random.below(site.inputs.size()) >= 3) continue;
    const auto workers = 1 + random.below(4);
    spread.engine().placeGroups(
        [&](auto) { return static_cast<std::size_t>(random.below(workers)); });
    was_spread = was_spread || spread.engine().isSpread();
    REQUIRE((spread.saved() == alone.saved()));
    if (!random.chance(0.3)) continue;
    for (rules::Rig* rig : {&alone, &spread}) {
      rig->engine().setImpaired(rig->stream(site.streams.front()), true);
      rig->engine().setImpaired(rig->stream(site.streams.front()), false);
    }
  }
  for (rules::Rig* rig : {&alone, &spread}) {
    rig->feed("100000").engine().flush();
  }
  REQUIRE(transcriptOf(spread) == transcriptOf(alone));
  REQUIRE((spread.saved() == alone.saved()));
  return was_spread;
}

TEST_CASE("workers change neither rows, their order nor saved bytes") {
  using enum Shape;
  const auto [first, seeds] = seedsToTry(10);
  std::uint64_t spread = 0;
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    for (const Shape shape : {kFilter, kWindow, kLookUp, kSubquery, kMeeting, kPattern, kAlarm}) {
      spread += checkSpreading(siteOfShape(seed, shape), random) ? 1 : 0;
    }
    checkSpreading(siteOfUnions(seed), random);
    checkSpreading(siteOfChains(seed), random);
  }
  CHECK(spread > 4 * seeds);
}

TEST_CASE("a batch with more rows than a worker may hold keeps their order") {
  const char* sql = R"(
    CREATE RULE pairs AS SELECT x.n, y.n AS m FROM a x [RANGE 1 HOUR] JOIN a y [RANGE 1 HOUR] ON x.k = y.k;
    CREATE RULE single AS SELECT n FROM a;)";
  std::array<std::string, 2> transcripts;
  for (const std::size_t workers : {1, 2}) {
    rules::Rig rig(sql);
    rig.feed("0").engine().placeGroups([&](std::size_t group) { return group % workers; });
    rig.feed(rules::repeated("# a k=same n=#;", 250)).engine().flush();
    CHECK(rig.output().size() > 60'000);
    transcripts[workers - 1] = transcriptOf(rig);
  }
  CHECK((transcripts[0] == transcripts[1]));
}

}  // namespace
}  // namespace edge::reference
