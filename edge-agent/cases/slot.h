#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.h"
#include "edge-agent/cases/node.h"
#include "edge-agent/cases/notation.h"

namespace edge::cases {

/// What a field can hold. Whatever a case writes is checked against one, so that a typing mistake
/// is an error and not a forbidden thing that can never come.
struct Slot {
  std::string name;
  /// Of the value, or of each item of a list. Kind::kNull is any.
  Kind kind = Kind::kNull;
  bool is_list = false;
  /// Gives text its one spelling. Throws Error, without a location, for text that cannot occur.
  std::function<std::string(std::string_view text)> spell;

  std::vector<Slot> members;
  /// A value that is no object stands for the first member.
  bool has_shorthand = false;
  /// Whether an object can have a member of this name too, which then holds anything.
  std::function<bool(std::string_view name)> admits;

  static bool anyName(std::string_view /*name*/) { return true; }

  /// The slot for a member of a table node. Throws Error, suggesting the nearest.
  Slot slotOf(const Node& member) const;

  /// One value or item, in the form in which it is compared. Throws Error, without a location.
  Value normal(const Value& value, const Notation& notation) const;
};

/// Text that must be one of `words`, which are each a `noun`.
Slot slotOfWords(std::string name, std::string noun, std::vector<std::string> words);

}  // namespace edge::cases
