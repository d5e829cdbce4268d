#pragma once

#include <span>
#include <string>
#include <vector>

#include "edge-agent/cases/node.h"
#include "edge-agent/cases/notation.h"
#include "edge-agent/cases/slot.h"

namespace edge::cases {

/// What a case says of a result or of a part of one. What it leaves out may be anything.
class Pattern {
 public:
  /// Throws Error for what `slot` cannot hold.
  Pattern(const Node& node, const Slot& slot, Notation notation);

  bool matches(const Value& actual) const;

  /// A line for each field in which `actual` does not match.
  std::vector<std::string> differences(const Value& actual) const;

 private:
  enum class Test { kEqual, kBetween, kMembers, kAllItems, kSomeItems };

  /// The positions of what has no partner, once the most have one.
  struct Leftovers {
    std::vector<std::size_t> expected;
    std::vector<std::size_t> actual;
  };

  void expectItems(const Node& node, Slot slot);
  void expectMembers(const Node& node, const Slot& slot);
  void expectRange(const Node& node);
  Value read(const Node& node) const;

  bool matchesSingle(const Value& actual) const;
  Leftovers pairUp(std::span<const Value> actual) const;
  void describe(const Value& actual, const std::string& path,
                std::vector<std::string>& lines) const;
  std::string describeItems(std::span<const Value> actual, const Leftovers& left) const;
  Value written() const;

  Test test_ = Test::kEqual;
  /// Without its members.
  Slot slot_;
  Notation notation_;
  /// For kEqual and kBetween: as the case wrote it, and as it is compared.
  Value written_;
  Value low_;
  Value high_;
  std::vector<Pattern> parts_;
};

/// Whatever the name's case; NULL when `object` is none or has no such member.
Value memberOf(const Value& object, std::string_view name);

}  // namespace edge::cases
