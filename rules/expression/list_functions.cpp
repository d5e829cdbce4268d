#include <algorithm>
#include <unordered_set>

#include "rules/expression/function.h"
#include "rules/limits.h"

namespace edge::rules {
namespace {

using ValueSet = std::unordered_set<Value, Value::Hash>;

ValueSet setOf(const Value& list) { return {list.list().begin(), list.list().end()}; }

Value isIn(const Call& call) {
  // Below this, a search costs less than a hash.
  constexpr std::size_t kShortList = 8;
  if (call[1].isNull()) return {};
  const std::span<const Value> items = call[1].list();
  if (items.empty()) return Value::ofBoolean(false);
  if (call[0].isNull()) return {};
  const ValueSet* set = items.size() > kShortList ? &call.prepared(1, setOf) : nullptr;
  const auto holds = [&](const Value& value) {
    return set != nullptr ? set->contains(value) : std::ranges::find(items, value) != items.end();
  };
  if (holds(call[0])) return Value::ofBoolean(true);
  return holds({}) ? Value() : Value::ofBoolean(false);
}

std::vector<Value> itemsOfBoth(const Call& call) {
  std::vector<Value> items(call[0].list().begin(), call[0].list().end());
  items.insert(items.end(), call[1].list().begin(), call[1].list().end());
  return items;
}

/// Each item once, leaving out those that are `seen` already.
Value unseenItems(const Call& call, std::span<const Value> items, ValueSet seen = {}) {
  std::vector<Value> kept;
  for (const Value& item : items) {
    if (seen.insert(item).second) kept.push_back(item);
  }
  return call.list(std::move(kept));
}

Value commonItems(const Call& call) {
  ValueSet wanted = setOf(call[1]);
  std::vector<Value> kept;
  for (const Value& item : call[0].list()) {
    if (wanted.erase(item) > 0) kept.push_back(item);
  }
  return Value::ofList(std::move(kept));
}

Value itemAt(const Call& call) {
  const std::int64_t size = std::ssize(call[0].list());
  const std::int64_t number = call[1].integer();
  const std::int64_t position = number > 0 ? number - 1 : size + number;
  if (position < 0 || position >= size) return {};
  return call[0].list()[static_cast<std::size_t>(position)];
}

Value sortedItems(const Call& call) {
  std::vector<Value> items(call[0].list().begin(), call[0].list().end());
  std::ranges::stable_sort(items, [](const Value& left, const Value& right) {
    if (left.isNull() || right.isNull()) return !left.isNull();
    return compare(left, right) == kLess;
  });
  return Value::ofList(std::move(items));
}

Value joinedItems(const Call& call) {
  std::string text;
  std::string_view separator;
  for (const Value& item : call[0].list()) {
    if (item.isNull() || text.size() > kLongestText) continue;
    text.append(separator).append(textOf(item, call.frame.calendar));
    separator = call[1].text();
  }
  return call.text(text);
}

}  // namespace

std::vector<Function> listFunctions() {
  using namespace type;
  using C = const Call&;
  return {
      {"IN", kBoolean, {kAny, kList}, isIn, true},
      {"||", kList, {kList, kList}, [](C c) { return c.list(itemsOfBoth(c)); }},
      {"LENGTH", kInteger, {kList}, [](C c) { return Value::ofInteger(std::ssize(c[0].list())); }},
      {"LIST_ITEM", kAny, {kList, kInteger}, itemAt},
      {"LIST_EXCEPT",
       kList,
       {kList, kList},
       [](C c) { return unseenItems(c, c[0].list(), setOf(c[1])); }},
      {"LIST_INTERSECT", kList, {kList, kList}, commonItems},
      {"LIST_UNION", kList, {kList, kList}, [](C c) { return unseenItems(c, itemsOfBoth(c)); }},
      {"LIST_DISTINCT", kList, {kList}, [](C c) { return unseenItems(c, c[0].list()); }},
      {"LIST_SORT", kList, {kList}, sortedItems},
      {"LIST_JOIN", kText, {kList, kText}, joinedItems},
  };
}

}  // namespace edge::rules
