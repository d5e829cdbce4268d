// Compares the engine with the reference on seeded trials.

#include "tests/rules/reference/compare.h"
#include "tests/rules/reference/seeds.h"
#include "tests/rules/reference/sites.h"
#include "tests/support/support.h"

namespace edge::reference {
namespace {

void checkTrials(std::uint64_t usual_seeds, const std::function<Site(std::uint64_t)>& make) {
  const auto [first, seeds] = seedsToTry(usual_seeds);
  std::size_t rules = 0;
  std::size_t rules_with_rows = 0;
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    CAPTURE(seed);
    const Site site = make(seed);
    const Outcome outcome = compare(site, site);
    if (!outcome.difference.empty()) FAIL(describeFailure(site));
    rules += site.rules.size();
    rules_with_rows += outcome.rules_with_rows;
  }
  // Agreement on rules that give nothing would prove little.
  if (seeds >= usual_seeds) CHECK(rules_with_rows >= rules * 6 / 10);
}

void checkShape(std::uint64_t usual_seeds, Shape shape) {
  checkTrials(usual_seeds, [shape](std::uint64_t seed) { return siteOfShape(seed, shape); });
}

/// True when the comparison notices, within a few trials, that the engine was given a site with
/// `mistake` made in each of its SELECTs.
bool isNoticed(Shape shape, const std::function<void(Select&)>& mistake) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const Site meant = siteOfShape(seed, shape);
    Site given = meant;
    for (Rule& rule : given.rules) mistake(rule.selects[0]);
    if (compare(given, meant).difference.starts_with("row ")) return true;
  }
  return false;
}

TEST_CASE("reference: expressions") { checkShape(30, Shape::kExpressions); }
TEST_CASE("reference: windows and aggregates") { checkShape(50, Shape::kWindow); }
TEST_CASE("reference: one stream looks others up") { checkShape(40, Shape::kLookUp); }
TEST_CASE("reference: subqueries") { checkShape(15, Shape::kSubquery); }
TEST_CASE("reference: streams meet") { checkShape(30, Shape::kMeeting); }
TEST_CASE("reference: patterns") { checkShape(80, Shape::kPattern); }
TEST_CASE("reference: alarms") { checkShape(30, Shape::kAlarm); }
TEST_CASE("reference: unions and DISTINCT") { checkTrials(30, siteOfUnions); }
TEST_CASE("reference: many filters") { checkTrials(4, siteOfFilters); }
TEST_CASE("reference: rules that read rules and write tables") { checkTrials(25, siteOfChains); }

TEST_CASE("the comparison with the reference notices small mistakes") {
  const auto lengthen_window = [](Select& select) {
    if (select.from[0].window.range > 0s) select.from[0].window.range += 1s;
  };
  CHECK(isNoticed(Shape::kWindow, lengthen_window));
  CHECK(isNoticed(Shape::kMeeting, lengthen_window));
  CHECK(isNoticed(Shape::kPattern, [](Select& select) { select.pattern->within += 1s; }));
  CHECK(isNoticed(Shape::kPattern, [](Select& select) { select.pattern->consume = false; }));
  CHECK(isNoticed(Shape::kLookUp, [](Select& select) { select.from[1].as_of.reset(); }));
  CHECK(isNoticed(Shape::kAlarm, [](Select& select) { select.alarm->clear.reset(); }));
  CHECK(isNoticed(Shape::kFilter, [](Select& select) { select.from[0].delay = 0s; }));
  CHECK_FALSE(isNoticed(Shape::kFilter, [](Select&) {}));
}

}  // namespace
}  // namespace edge::reference
