#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/cell.h"

namespace edge {

/// What a field or an expression holds when it is not NULL. Kind::kNull stands for "unknown", as
/// for the literal NULL or the items of `[]`.
struct Type {
  Kind kind = Kind::kNull;
  /// The kind of a list's items.
  Kind item = Kind::kNull;

  bool operator==(const Type&) const = default;
};

/// As a rule spells it: "REAL", "LIST OF EPC".
std::string typeName(Type type);

struct Field {
  std::string name;
  Type type;
  /// A recording line without it is refused.
  bool required = false;
  /// Left out of a printed line when it is NULL.
  bool sparse = false;
};

/// The fields of a stream or a table. A stream's `time`, `start`, `end` and `uncertain` are not
/// among them: every Event has those.
struct Schema {
  std::string name;
  std::vector<Field> fields;
  /// Cleaned and derived events tell when they happened, in `start` and `end`.
  bool has_span = false;

  /// The position of a field, whatever its case.
  std::optional<std::size_t> find(std::string_view field) const;
};

}  // namespace edge
