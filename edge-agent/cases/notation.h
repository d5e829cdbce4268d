#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/value.h"
#include "edge-agent/cases/node.h"

namespace edge::cases {

/// How one case writes values: times count from its start, and EPCs go by their names.
struct Notation {
  using Names = std::map<Epc, std::string>;

  /// The entries of a `[names]` table that are EPCs. `table` may be null.
  static std::shared_ptr<const Names> namesIn(const Node* table);

  Time start;
  std::shared_ptr<const Names> names;

  /// As convert(), but that "90s" and "-5m" are times too. Throws Error, without a location.
  Value typed(const Value& value, Kind kind) const;

  /// On one line, as the case would write it. Long lists are cut short.
  std::string show(const Value& value) const;
  std::string show(Time time) const;
};

}  // namespace edge::cases
