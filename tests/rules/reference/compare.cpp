#include "tests/rules/reference/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "tests/rules/reference/evaluate.h"
#include "tests/rules/reference/print.h"
#include "tests/rules/rig.h"

namespace edge::reference {
namespace {

std::string showFrom(const std::vector<Row>& rows, std::size_t first) {
  constexpr std::size_t kMostShown = 4;
  std::string text;
  for (std::size_t i = first; i < std::min(rows.size(), first + kMostShown); ++i) {
    const Row& row = rows[i];
    const OwnedEvent event{{}, {}, row.uncertain, row.time, row.start, row.end, row.fields};
    text += fmt::format("  {} {}\n", row.stream, rules::showRow(event, true));
  }
  return text;
}

/// The engine keeps running sums, so its statistics can differ in their last digits.
bool isClose(const Value& left, const Value& right) {
  if (left.kind() != Kind::kReal || right.kind() != Kind::kReal) return left == right;
  return std::abs(left.real() - right.real()) <= 1e-6 * (1 + std::abs(right.real()));
}

bool isSameRow(const Row& left, const Row& right) {
  return left.stream == right.stream && left.time == right.time && left.start == right.start &&
         left.end == right.end && left.uncertain == right.uncertain &&
         std::ranges::equal(left.fields, right.fields, isClose);
}

std::vector<Row> runEngine(const Site& site) {
  rules::Rig rig(sqlOf(site));
  std::vector<Row> rows;
  for (const OwnedEvent& row : rig.feed(linesOf(site.inputs)).finish().output()) {
    rows.push_back(
        {rig.catalog()[row.stream].name, row.fields, row.time, row.start, row.end, row.uncertain});
  }
  return rows;
}

std::string firstDifference(std::vector<Row> given, const std::vector<Row>& right,
                            const Site& site) {
  for (std::size_t i = 0; i < std::max(given.size(), right.size()); ++i) {
    if (i < given.size() && i < right.size()) {
      const bool unordered = std::ranges::find(site.rules, right[i].stream, &Rule::name)->unordered;
      for (std::size_t j = i; unordered && j < given.size(); ++j) {
        if (given[j].stream != right[i].stream || given[j].time != right[i].time) break;
        if (!isSameRow(given[j], right[i])) continue;
        std::swap(given[i], given[j]);
        break;
      }
      if (isSameRow(given[i], right[i])) continue;
    }
    return fmt::format("row {} and those after it\nengine:\n{}reference:\n{}", i + 1,
                       showFrom(given, i), showFrom(right, i));
  }
  return "";
}

/// Removes each item, last first, unless that makes `still_fails` false.
template <typename Item>
void pruneList(std::vector<Item>& items, std::size_t keep,
               const std::function<bool()>& still_fails) {
  for (auto index = std::ssize(items); index-- > std::ptrdiff_t(keep);) {
    const Item removed = items[index];
    items.erase(items.begin() + index);
    if (!still_fails()) items.insert(items.begin() + index, removed);
  }
}

}  // namespace

Outcome compare(const Site& given, const Site& meant) {
  const std::vector<Row> right = evaluate(meant);
  std::set<std::string> rules_with_rows;
  for (const Row& row : right) rules_with_rows.insert(row.stream);
  try {
    return {firstDifference(runEngine(given), right, meant), rules_with_rows.size()};
  } catch (const Error& error) {
    return {fmt::format("{}\n{}", error.what(), error.excerpt()), rules_with_rows.size()};
  }
}

std::string describeFailure(Site site) {
  const auto is_about_rows = [&] { return compare(site, site).difference.starts_with("row "); };
  const bool was_about_rows = is_about_rows();
  const auto still_fails = [&] {
    return was_about_rows ? is_about_rows() : !compare(site, site).difference.empty();
  };
  pruneList(site.rules, 0, still_fails);
  pruneList(site.inputs, 0, still_fails);
  for (Rule& rule : site.rules) {
    for (Select& select : rule.selects) {
      pruneList(select.where, 0, still_fails);
      pruneList(select.items, kColumnCount, still_fails);
    }
  }
  pruneList(site.inputs, 0, still_fails);
  return fmt::format("{}\n{}{}", compare(site, site).difference, sqlOf(site), linesOf(site.inputs));
}

}  // namespace edge::reference
