// An engine that is saved and restored at random points must not differ from one that ran on.

#include "core/random.h"
#include "tests/rules/reference/print.h"
#include "tests/rules/reference/seeds.h"
#include "tests/rules/reference/sites.h"
#include "tests/rules/rig.h"

namespace edge::reference {
namespace {

using rules::Rig;

/// It renumbers the streams and the rules, and leaves the others' rows as they are.
constexpr std::string_view kBystander = R"(
  CREATE STREAM aa_other (n INTEGER);
  CREATE RULE aa_bystander AS SELECT COUNT(*) FROM aa_other [RANGE 5 SEC];)";

std::string allRowsOf(const Rig& rig, std::size_t from = 0) {
  std::string text;
  for (const OwnedEvent& row : std::span(rig.output()).subspan(from)) {
    text += rig.catalog()[row.stream].name + " " + rules::showRow(row, true) + "\n";
  }
  return text;
}

/// In runs of random length.
std::vector<std::string> cutUp(const std::vector<Input>& inputs, Random& random) {
  std::vector<std::string> runs(1);
  for (const Input& input : inputs) {
    runs.back() += linesOf({input}) + "\n";
    if (random.below(inputs.size()) < 4) runs.emplace_back();
  }
  return runs;
}

void checkRestarts(const Site& site, Random& random) {
  const std::string sql = sqlOf(site);
  CAPTURE(sql);
  Rig steady(sql);
  auto restarted = std::make_unique<Rig>(sql);
  std::string rows;
  bool has_bystander = false;
  // A third of the sites meet other rules on the way; their bytes then tell of those.
  const bool rules_change = random.below(3) == 0;
  for (const std::string& run : cutUp(site.inputs, random)) {
    steady.feed(run);
    rows += allRowsOf(restarted->feed(run));
    const std::string saved = restarted->saved();
    if (!rules_change) REQUIRE((saved == steady.saved()));

    has_bystander = rules_change && !has_bystander;
    restarted = std::make_unique<Rig>(has_bystander ? std::string(kBystander) + sql : sql);
    const auto [changed, warnings] = restarted->restore(saved);
    REQUIRE(changed == std::vector<std::string>(has_bystander ? 1 : 0, "aa_bystander"));
    REQUIRE(warnings.empty());
    REQUIRE(restarted->output().empty());
    REQUIRE(restarted->engine().stateSize() == steady.engine().stateSize());
    if (!rules_change) REQUIRE((restarted->saved() == saved));
  }
  REQUIRE(rows + allRowsOf(restarted->finish()) == allRowsOf(steady.finish()));
}

/// Rules that hold the state of other inputs take over that of the right ones.
void checkAdoption(const Site& site, Random& random) {
  const std::string sql = sqlOf(site);
  CAPTURE(sql);
  const auto cut =
      site.inputs.begin() + 1 + static_cast<std::ptrdiff_t>(random.below(site.inputs.size()));
  Rig giver(sql);
  Rig taker(sql);
  // Long before, so that no silence reaches back beyond the giver's beginning.
  giver.feed("-100000").feed(linesOf({site.inputs.begin(), cut}));
  for (auto input = site.inputs.begin(); input != cut; ++input) {
    if (input + 1 == cut || random.chance(0.5)) taker.feed(linesOf({*input}));
  }
  ArchiveWriter out;
  giver.engine().saveTables(out);
  const std::string tables = out.take();
  ArchiveReader in(tables);
  taker.engine().restoreTables(in);
  for (const std::string& rule : taker.engine().ruleNames())
    taker.engine().adopt(rule, giver.engine());
  REQUIRE(taker.engine().stateSize() == giver.engine().stateSize());

  const auto rest_of = [rest = linesOf({cut, site.inputs.end()})](Rig& rig) {
    const std::size_t before = rig.output().size();
    return allRowsOf(rig.feed(rest).finish(), before);
  };
  REQUIRE(rest_of(taker) == rest_of(giver));
}

void checkEveryShape(std::uint64_t usual_seeds, void (*check)(const Site&, Random&)) {
  using enum Shape;
  const auto [first, seeds] = seedsToTry(usual_seeds);
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    for (const Shape shape : {kFilter, kWindow, kLookUp, kSubquery, kMeeting, kPattern, kAlarm}) {
      check(siteOfShape(seed, shape), random);
    }
    check(siteOfUnions(seed), random);
    check(siteOfChains(seed), random);
  }
}

TEST_CASE("restarts change neither rows nor saved bytes") { checkEveryShape(6, checkRestarts); }
TEST_CASE("an adopted rule goes on as in its own engine") { checkEveryShape(3, checkAdoption); }

}  // namespace
}  // namespace edge::reference
