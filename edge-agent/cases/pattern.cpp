#include "edge-agent/cases/pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace edge::cases {
namespace {

/// Sums of reals differ in their last digits with the order of adding.
constexpr double kRelativeTolerance = 1e-9;
/// Pairing takes the square of this.
constexpr std::size_t kMostExpectedItems = 2'000;

bool isNumber(const Value& value) {
  return value.kind() == Kind::kInteger || value.kind() == Kind::kReal;
}

bool hasOrder(Kind kind) {
  return kind == Kind::kInteger || kind == Kind::kReal || kind == Kind::kTime ||
         kind == Kind::kDuration;
}

/// For two numbers, two times or two durations.
bool isAtMost(const Value& left, const Value& right) {
  if (left.kind() != Kind::kReal && right.kind() != Kind::kReal) {
    return left.integer() <= right.integer();
  }
  return left.number() <=
         right.number() + kRelativeTolerance * std::max(1.0, std::abs(right.number()));
}

std::span<const Value> itemsOf(const Value& value) {
  if (value.kind() == Kind::kList) return value.list();
  return {&value, value.isNull() ? 0U : 1U};
}

/// Gives each expected item an actual one of its own. An item that says little may have taken the
/// only partner of one that says more, and then moves on to another.
class Pairing {
 public:
  Pairing(std::span<const Pattern> expected, std::span<const Value> actual)
      : expected_(expected), actual_(actual), partners_(actual.size()) {}

  bool place(std::size_t expected) {
    std::vector<bool> tried(actual_.size());
    return place(expected, tried);
  }
  bool isTaken(std::size_t actual) const { return partners_[actual].has_value(); }

 private:
  bool place(std::size_t expected, std::vector<bool>& tried) {
    for (const bool taken : {false, true}) {
      for (std::size_t at = 0; at < actual_.size(); ++at) {
        if (isTaken(at) != taken || tried[at] || !expected_[expected].matches(actual_[at]))
          continue;
        tried[at] = true;
        if (taken && !place(*partners_[at], tried)) continue;
        partners_[at] = expected;
        return true;
      }
    }
    return false;
  }

  std::span<const Pattern> expected_;
  std::span<const Value> actual_;
  std::vector<std::optional<std::size_t>> partners_;
};

}  // namespace

Value memberOf(const Value& object, std::string_view name) {
  if (object.kind() != Kind::kObject) return {};
  for (const Member& member : object.object()) {
    if (equalsIgnoringCase(member.name, name)) return member.value;
  }
  return {};
}

Pattern::Pattern(const Node& node, const Slot& slot, Notation notation)
    : slot_{slot.name, slot.kind, slot.is_list, slot.spell}, notation_(std::move(notation)) {
  const bool is_list = node.form == Node::Form::kList;
  if (node.form == Node::Form::kSingle && node.single.isNull()) return;
  if (slot.is_list || (is_list && slot.kind == Kind::kNull)) {
    expectItems(node, slot);
  } else if (is_list) {
    expectRange(node);
  } else if (slot.kind == Kind::kObject ||
             (slot.kind == Kind::kNull && node.form == Node::Form::kTable)) {
    expectMembers(node, slot);
  } else {
    low_ = high_ = read(node);
    written_ = notation_.typed(node.single, slot.kind);
  }
}

void Pattern::expectItems(const Node& node, Slot slot) {
  const Node* some = node.form == Node::Form::kTable ? node.find("has") : nullptr;
  if (some != nullptr || (node.form == Node::Form::kTable && slot.kind != Kind::kObject)) {
    node.allowOnly({"has"});
  }
  test_ = some != nullptr ? Test::kSomeItems : Test::kAllItems;
  const auto items = (some != nullptr ? *some : node).items();
  if (items.size() > kMostExpectedItems) {
    node.fail(fmt::format("an expected list has at most {} items", kMostExpectedItems));
  }
  slot.is_list = false;
  for (const Node& item : items) parts_.emplace_back(item, slot, notation_);
}

void Pattern::expectMembers(const Node& node, const Slot& slot) {
  test_ = Test::kMembers;
  if (slot.has_shorthand && node.form == Node::Form::kSingle) {
    parts_.emplace_back(node, slot.members.front(), notation_);
    return;
  }
  for (const Node& member : node.members()) {
    parts_.emplace_back(member, slot.slotOf(member), notation_);
  }
}

void Pattern::expectRange(const Node& node) {
  if (!hasOrder(slot_.kind)) node.fail("this field holds one value, not a list");
  if (node.parts.size() != 2) node.fail("a range is written [lowest, highest]");
  test_ = Test::kBetween;
  low_ = read(node.parts.front());
  high_ = read(node.parts.back());
  if (low_.isNull() || high_.isNull() || !isAtMost(low_, high_)) {
    node.fail("a range is written [lowest, highest]");
  }
  written_ = Value::ofList({low_, high_});
}

Value Pattern::read(const Node& node) const {
  if (node.form != Node::Form::kSingle) node.fail("expected a single value");
  return node.located([&] { return slot_.normal(node.single, notation_); });
}

bool Pattern::matches(const Value& actual) const {
  if (test_ == Test::kEqual || test_ == Test::kBetween) return matchesSingle(actual);
  if (actual.isNull()) return false;
  if (test_ == Test::kMembers) {
    return std::ranges::all_of(parts_, [&](const Pattern& part) {
      return part.matches(memberOf(actual, part.slot_.name));
    });
  }
  if (test_ == Test::kAllItems && itemsOf(actual).size() != parts_.size()) return false;
  return pairUp(itemsOf(actual)).expected.empty();
}

bool Pattern::matchesSingle(const Value& actual) const {
  if (actual.isNull() || low_.isNull()) return actual.isNull() && low_.isNull();
  Value value;
  try {
    value = slot_.normal(actual, notation_);
  } catch (const Error&) {
    return false;
  }
  if (value.kind() != low_.kind() && !(isNumber(value) && isNumber(low_))) {
    return false;
  }
  return hasOrder(value.kind()) ? isAtMost(low_, value) && isAtMost(value, high_) : value == low_;
}

Pattern::Leftovers Pattern::pairUp(std::span<const Value> actual) const {
  Pairing pairing(parts_, actual);
  Leftovers left;
  for (std::size_t at = 0; at < parts_.size(); ++at) {
    if (!pairing.place(at)) left.expected.push_back(at);
  }
  for (std::size_t at = 0; at < actual.size() && test_ == Test::kAllItems; ++at) {
    if (!pairing.isTaken(at)) left.actual.push_back(at);
  }
  return left;
}

std::vector<std::string> Pattern::differences(const Value& actual) const {
  std::vector<std::string> lines;
  describe(actual, "", lines);
  return lines;
}

void Pattern::describe(const Value& actual, const std::string& path,
                       std::vector<std::string>& lines) const {
  if (matches(actual)) return;
  if (test_ == Test::kEqual || test_ == Test::kBetween || actual.isNull()) {
    // An alert gives a duration as seconds.
    const bool in_seconds = slot_.kind == Kind::kDuration && isNumber(actual);
    lines.push_back(fmt::format(
        "{}: expected {}, got {}", path, notation_.show(written()),
        notation_.show(in_seconds ? Value::ofDuration(fromSeconds(actual.number())) : actual)));
  } else if (test_ == Test::kMembers) {
    for (const Pattern& part : parts_) {
      const std::string& name = part.slot_.name;
      part.describe(memberOf(actual, name), path.empty() ? name : fmt::format("{}.{}", path, name),
                    lines);
    }
  } else {
    const auto items = itemsOf(actual);
    const Leftovers left = pairUp(items);
    if (left.expected.size() == 1 && left.actual.size() == 1 && slot_.kind == Kind::kObject) {
      parts_[left.expected.front()].describe(items[left.actual.front()], path, lines);
    } else {
      lines.push_back(fmt::format("{}: {}", path, describeItems(items, left)));
    }
  }
}

std::string Pattern::describeItems(std::span<const Value> actual, const Leftovers& left) const {
  std::vector<Value> lacking;
  std::vector<Value> surplus;
  lacking.reserve(left.expected.size());
  surplus.reserve(left.actual.size());
  for (const std::size_t at : left.expected) lacking.push_back(parts_[at].written());
  for (const std::size_t at : left.actual) surplus.push_back(actual[at]);
  std::vector<std::string> clauses;
  if (!lacking.empty()) clauses.push_back("lacks " + notation_.show(Value::ofList(lacking)));
  if (!surplus.empty()) clauses.push_back("also has " + notation_.show(Value::ofList(surplus)));
  return fmt::to_string(fmt::join(clauses, " and "));
}

Value Pattern::written() const {
  if (test_ == Test::kEqual || test_ == Test::kBetween) return written_;
  std::vector<Value> items;
  std::vector<Member> members;
  for (const Pattern& part : parts_) {
    if (test_ == Test::kMembers) {
      members.push_back({part.slot_.name, part.written()});
    } else {
      items.push_back(part.written());
    }
  }
  return test_ == Test::kMembers ? Value::ofObject(members) : Value::ofList(items);
}

}  // namespace edge::cases
