#pragma once

#include <string_view>
#include <vector>

#include "core/emit.h"

namespace edge::epcis {

/// What a rule gives for one part of an event. While the rule runs there is always a value. When it
/// is loaded there is one only for a constant, so the same code checks as much as is known.
struct Given {
  std::string_view name;
  /// Null while it is unknown.
  const Value* value = nullptr;
  /// How the rule spells it; null for a default, and for what lies inside a computed value.
  const EmitArgument* written = nullptr;
  /// JSON that needs no check, in place of a value.
  std::string_view ready;

  static Given of(const EmitArgument& argument) {
    return {argument.name, argument.constant ? &*argument.constant : nullptr, &argument};
  }

  bool isNull() const { return value != nullptr && value->isNull(); }

  /// Kind::kNull, too, when nothing is known.
  Type type() const {
    if (value != nullptr) return {value->kind()};
    return written != nullptr ? written->type : Type();
  }

  /// True when parts() tells what a list or an object holds.
  bool hasParts() const { return value != nullptr || (written != nullptr && written->written_out); }

  /// True when it may differ from row to row.
  bool isComputed() const {
    return written != nullptr && !written->constant &&
           !(written->written_out && written->parts.empty());
  }

  std::vector<Given> parts() const;
};

}  // namespace edge::epcis
