#include "tests/rules/reference/sites.h"

#include <algorithm>

#include "tests/support/support.h"

namespace edge::reference {
namespace {

constexpr int kInputsInTrial = 45;

class SiteMaker {
 public:
  explicit SiteMaker(std::uint64_t seed) : dice(seed) {
    site.streams = {"one", "two"};
    site.tables = {{"by_k", {kK}}, {"by_both", {kK, kN}}, {"keyless", {}}};
    // A step of a SLIDE aligns to the epoch, not to the first event.
    now_ = test::at(0) + dice.seconds(0, 10);
    for (const Table& table : site.tables) site.inputs.push_back(change(table, true));
    for (int count = 0; count < kInputsInTrial; ++count) {
      now_ += dice.chance(0.04) ? dice.seconds(3, 12) : 1s * dice.oneOf({0, 0, 1, 1, 1, 2});
      if (dice.chance(0.05)) site.inputs.push_back({Input::What::kWait, {.time = now_}});
      site.inputs.push_back(dice.chance(0.12) ? change(dice.oneOf(site.tables), false) : event());
    }
  }

  /// Its name has nothing to do with its place in the file, nor with what it reads.
  Rule& addRule() {
    const auto letter = static_cast<char>('a' + dice.between(0, 25));
    return site.rules.emplace_back(Rule{letter + ("_" + std::to_string(site.rules.size()))});
  }

  Select& addSelect(Rule& rule, Shape shape, bool plain, const std::vector<std::string>& streams) {
    return rule.selects.emplace_back(SelectMaker(dice, site, streams, rule).make(shape, plain));
  }

  Shape anyShapeButAlarm() { return static_cast<Shape>(dice.between(0, int(Shape::kAlarm) - 1)); }

  Site finish() {
    if (std::ranges::any_of(site.rules, &Rule::spreads_doubt)) {
      for (Input& input : site.inputs) input.row.uncertain = false;
    }
    return site;
  }

  Dice dice;
  Site site;

 private:
  Values fields(const std::vector<Column>& required) {
    Values values{Value::ofInteger(++id_)};
    for (const Column column : {kK, kN, kX, kTag, kItems}) {
      const bool is_null = dice.chance(0.1) && std::ranges::count(required, column) == 0;
      values.push_back(is_null ? Value() : dice.value(column));
    }
    return values;
  }

  Input event() {
    Row row{dice.oneOf(site.streams), fields({}), now_};
    Time& last_end = last_ends_[row.stream];
    row.end = last_end = std::max(last_end, now_ - 1s * dice.oneOf({0, 0, 1, 3}));
    row.start = row.end - 1s * dice.oneOf({0, 0, 1, 5});
    row.uncertain = dice.chance(0.04);
    return {Input::What::kEvent, row};
  }

  Input change(const Table& table, bool fills) {
    using enum Input::What;
    Input input{fills ? kUpsert : dice.oneOf({kUpsert, kUpsert, kDelete, kReplace}),
                {.stream = table.name, .time = now_}};
    if (input.what != kUpsert && dice.chance(0.6)) input.where = dice.value(kK);
    if (input.what == kDelete && input.where) return input;
    for (int count = fills ? 5 : dice.between(1, 3); count > 0; --count) {
      input.rows.push_back(fields(table.key));
      if (input.where) input.rows.back()[kK] = Value();
    }
    return input;
  }

  Time now_;
  int id_ = 0;
  std::map<std::string, Time> last_ends_;
};

}  // namespace

Site siteOfShape(std::uint64_t seed, Shape shape) {
  SiteMaker maker(seed);
  for (int count = 0; count < 3; ++count) {
    maker.addSelect(maker.addRule(), shape, false, maker.site.streams);
  }
  return maker.finish();
}

Site siteOfUnions(std::uint64_t seed) {
  SiteMaker maker(seed);
  Dice& dice = maker.dice;
  for (int rules = 0; rules < 2; ++rules) {
    Rule& rule = maker.addRule();
    const int selects = dice.between(1, 3);
    rule.union_all = selects == 1 || dice.chance(0.4);
    for (int count = 0; count < selects; ++count) {
      const Shape shape = dice.chance(0.5) ? Shape::kFilter : maker.anyShapeButAlarm();
      Select& select = maker.addSelect(rule, shape, true, maker.site.streams);
      const Window window = shape == Shape::kFilter ? select.from[0].window : Window();
      const bool needs_distinct = window.slide > 0s || (window.exists() && rule.union_all);
      select.distinct = selects == 1 || needs_distinct || dice.chance(0.3);
      // Rows of few columns are often equal.
      select.items[kId] = constant(Value::ofInteger(0));
      select.items[kX] = constant(Value::ofReal(0));
      select.items[kTag] = constant(Dice(seed).value(kTag));
      select.items[kItems] = operation("[$, $]", {select.items[kId], select.items[kId]});
    }
    // Which of two equal rows is kept would depend on their order.
    if (rule.unordered) maker.site.rules.pop_back();
  }
  return maker.finish();
}

Site siteOfFilters(std::uint64_t seed) {
  SiteMaker maker(seed);
  for (int count = 0; count < 40; ++count) {
    const Shape shape = maker.dice.chance(0.9) ? Shape::kFilter : maker.anyShapeButAlarm();
    maker.addSelect(maker.addRule(), shape, false, maker.site.streams);
  }
  return maker.finish();
}

Site siteOfChains(std::uint64_t seed) {
  SiteMaker maker(seed);
  Dice& dice = maker.dice;
  std::vector<std::string> readable = maker.site.streams;
  for (int count = 0; count < 5; ++count) {
    Rule& rule = maker.addRule();
    const Shape shape = dice.chance(0.1) ? Shape::kAlarm : maker.anyShapeButAlarm();
    maker.addSelect(rule, shape, false, readable);
    if (rule.unordered) continue;
    // A join of joins would have thousands of rows.
    if (shape != Shape::kMeeting && shape != Shape::kLookUp) readable.push_back(rule.name);
    if (shape == Shape::kAlarm || dice.chance(0.7)) continue;
    rule.write = {dice.oneOf(maker.site.tables).name};
    if (dice.chance(0.3)) rule.write->delete_by = dice.oneOf({kK, kN, kTag});
  }
  return maker.finish();
}

}  // namespace edge::reference
